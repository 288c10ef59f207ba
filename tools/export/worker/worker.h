/* The worker: one run that lasts as long as a Flink subtask, between two pipes. */
#ifndef EXPORT_WORKER_WORKER_H
#define EXPORT_WORKER_WORKER_H

#include <weir/operator.h>
#include <weir/weir.h>

/* serve.c. The operators that stand at the ends of an exported pipeline. */
const weir_plugin *worker_plugin(void);
/* The words are PROTOCOL, PIPELINE and perhaps DEVICE. */
weir_status serve(weir_engine *engine, char **words, size_t count, weir_error *error);

/* sources.c. The first two have the keys of `read` and of `lines`. */
const weir_operator *flink_read(void);
const weir_operator *flink_lines(void);
extern const weir_operator flink_results, flink_items;

/* sinks.c */
extern const weir_operator flink_report, flink_events, flink_forward;

#endif
