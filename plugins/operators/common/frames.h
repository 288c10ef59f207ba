/* What every source of video gives its frames. */
#ifndef COMMON_FRAMES_H
#define COMMON_FRAMES_H

#include <weir/stream.h>

/* Starts zeroed, but for the first group. */
typedef struct frame_source {
    const weir_stage *stage;
    const char *name; /* keys begin with this, less its extension */
    const char *path;
    bool may_drop;

    uint64_t number; /* of the next frame */
    weir_timing timing;
} frame_source;

/* The next frame, with no payload: "NAME-000012.EXTENSION", with the fields `frame` and, if the
 * timing has a unit, `time`. NULL when out of memory. */
weir_item *frame_new(frame_source *self, const char *extension);
/* Emits what frame_new gave, as failed if `status` says so. Any other error is passed on. */
weir_status frame_emit(frame_source *self, weir_emitter *out, weir_item *frame, weir_status status,
                       weir_error *error);

#endif
