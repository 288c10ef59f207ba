/* What every source of video gives its frames. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "frames.h"

static bool set_time(weir_item *frame, const weir_timing *timing)
{
    if (!timing->unit.below)
        return true;
    double seconds = (double)timing->time * timing->unit.above / timing->unit.below;
    return weir_item_set_field(frame, "time", weir_real(seconds));
}

weir_item *frame_new(frame_source *self, const char *extension)
{
    const char *dot = strrchr(self->name, '.');
    size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - self->name) : strlen(self->name);
    char key[PATH_MAX];
    snprintf(key, sizeof key, "%.*s-%06" PRIu64 ".%s", (int)stem, self->name, self->number,
             extension);
    weir_item *frame = weir_item_new(weir_stage_engine(self->stage), key);
    if (frame && weir_item_set_path(frame, self->path) &&
        weir_item_set_field(frame, "frame", weir_int((int64_t)self->number++)) &&
        set_time(frame, &self->timing) &&
        weir_item_attach(frame, WEIR_TIMING, &self->timing, sizeof self->timing))
        return frame;
    weir_item_free(frame);
    return NULL;
}

weir_status frame_emit(frame_source *self, weir_emitter *out, weir_item *frame, weir_status status,
                       weir_error *error)
{
    if (status == WEIR_FAILED) {
        weir_error_prefix(error, "frame %" PRIu64 ": ", self->number - 1);
        return weir_emit_failure(out, frame, error);
    }
    if (status != WEIR_OK) {
        weir_item_free(frame);
        return status;
    }
    status = (self->may_drop ? weir_emit_or_drop : weir_emit)(out, frame, error);
    self->timing.dropped = status == WEIR_DROPPED ? self->timing.dropped + 1 : 0;
    return status == WEIR_DROPPED ? WEIR_OK : status;
}
