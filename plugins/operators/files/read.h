/* What the files of `read` share. */
#ifndef FILES_READ_H
#define FILES_READ_H

#include <weir/operator.h>

#include "inputs.h"

/* read.c. By its extension, so that a broken picture fails; or else by its content. */
bool is_image(const weir_engine *engine, finding finding, const char *path);
/* `stamp` may be NULL. */
weir_status emit_file(const weir_stage *stage, weir_emitter *out, const char *path, label label,
                      const weir_stamp *stamp, weir_error *error);

/* piped.c. Emits what is on standard input if `path` is "-", or in a file that `is_stream`. */
weir_status read_stream(const weir_stage *stage, weir_emitter *out, const char *path,
                        const char *key, weir_error *error);

/* watch.c */
weir_status watch_check(const weir_stage *stage, const inputs *inputs, weir_error *error);
weir_status watch_folders(const weir_stage *stage, const inputs *inputs, weir_emitter *out,
                          weir_error *error);

/* dispose.c. Moves an input below a folder, as weir_source.settled. */
weir_status dispose_of(const weir_stage *stage, const weir_item *item, const char *folder);

#endif
