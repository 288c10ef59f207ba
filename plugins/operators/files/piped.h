/* Standard input, and files that are streams: one picture, or the frames of Y4M or MJPEG. */
#ifndef FILES_PIPED_H
#define FILES_PIPED_H

#include <weir/stage.h>

/* Emits what is on standard input if `path` is "-", or in a file that `is_stream`. */
weir_status read_stream(const weir_stage *stage, weir_emitter *out, const char *path,
                        const char *key, weir_error *error);

#endif
