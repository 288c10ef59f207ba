/* A source of files of some kind, such as `read`: all of it but what is in the files. */
#ifndef FILES_READER_H
#define FILES_READER_H

#include <weir/operator.h>

#include "guard.h"

/* Such a source has these keys, and `path`. */
/* clang-format off */
#define READER_PARAMS \
    {"settle", WEIR_FLOAT, "In a watch, the seconds that a file must stay unchanged", \
     .fallback = "1", .min = 0, .max = 86400, .incidental = true}, \
    {"poll", WEIR_FLOAT, \
     "In a watch, look this often, in seconds; otherwise only on network mounts", .min = 0.01, \
     .max = 86400, .incidental = true}, \
    {"done_dir", WEIR_PATH, "Move an input here once its outputs are safe on disk", \
     .incidental = true}, \
    {"failed_dir", WEIR_PATH, "Move an input here if it fails", .incidental = true}
/* clang-format on */

typedef struct file_kind {
    input_test is_input;
    const char *lack; /* said of a folder that has none */
    /* Emits what is on standard input if `path` is "-", or in a video. */
    weir_status (*read_stream)(const weir_stage *stage, weir_emitter *out, const char *path,
                               const char *key, weir_error *error);
    bool (*is_video)(const char *path); /* may be NULL */
} file_kind;

/* The stage's state. */
typedef struct reader {
    const file_kind *kind;
    inputs inputs;
    guard guard;
} reader;

/* For the members of weir_operator and weir_source that have these names. */
void reader_prepare(weir_stage *stage, const file_kind *kind);
weir_status reader_open(weir_stage *stage, weir_error *error);
weir_status reader_begin(weir_stage *stage, weir_error *error);
void reader_release(weir_stage *stage);
weir_status reader_produce(weir_stage *stage, weir_emitter *out, weir_error *error);
uint64_t reader_count(weir_stage *stage);
bool reader_owns(weir_stage *stage, const char *path);
weir_status reader_settled(weir_stage *stage, const weir_item *item, bool failed,
                           weir_error *error);

bool reader_wants(const weir_stage *stage, finding finding, const char *path);
/* `stamp` may be NULL. */
weir_status emit_file(const weir_stage *stage, weir_emitter *out, const char *path, label label,
                      const weir_stamp *stamp, weir_error *error);

/* watch.c */
weir_status watch_check(const weir_stage *stage, const inputs *inputs, weir_error *error);
weir_status watch_folders(const weir_stage *stage, const inputs *inputs, weir_emitter *out,
                          weir_error *error);

/* dispose.c. Moves an input below a folder, as weir_source.settled. */
weir_status dispose_of(const weir_stage *stage, const weir_item *item, const char *folder);

#endif
