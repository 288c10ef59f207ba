/* Files, or the frames of a video, one after the other in a stream. */
#include <stdlib.h>
#include <string.h>

#include "../../common/y4m.h"
#include "draft.h"
#include "outlet.h"

/* With its line break; 0 for any other format. */
static size_t header_size(const weir_item *file)
{
    const char *data = weir_item_data(file);
    size_t size = weir_item_shape(file)->length;
    const char *end = y4m_begins(data, size) ? memchr(data, '\n', size) : NULL;
    return end ? (size_t)(end - data) + 1 : 0;
}

static weir_status put(const outlet *self, const void *data, size_t size, weir_error *error)
{
    return write_fully(self->descriptor, data, size)
               ? WEIR_OK
               : weir_fail(error, WEIR_FATAL, "cannot write to %s: %m", self->name);
}

static weir_status put_times(const outlet *self, const weir_item *file, uint64_t times,
                             weir_error *error)
{
    size_t start = header_size(file);
    weir_status status = WEIR_OK;
    while (times-- && status == WEIR_OK)
        status = put(self, (const char *)weir_item_data(file) + start,
                     weir_item_shape(file)->length - start, error);
    return status;
}

static weir_status agree_on_header(outlet *self, const weir_item *file, weir_error *error)
{
    const char *own = weir_item_data(file);
    size_t size = header_size(file);
    if (!self->header && size)
        return (self->header = strndup(own, size)) ? put(self, own, size, error)
                                                   : weir_no_memory(error);
    if (!self->header || (size == strlen(self->header) && memcmp(own, self->header, size) == 0))
        return WEIR_OK;
    return weir_fail(error, WEIR_FAILED, "it does not fit a stream that began with %.*s",
                     (int)strlen(self->header) - 1, self->header);
}

weir_status outlet_write(outlet *self, weir_item *file, weir_error *error)
{
    size_t size;
    const weir_timing *timing = weir_item_attachment(file, WEIR_TIMING, &size);
    bool is_frame = size >= sizeof *timing;
    self->missing = is_frame ? self->missing + timing->dropped : 0;
    weir_status status = agree_on_header(self, file, error);
    if (status == WEIR_OK)
        status = put_times(self, self->last ? self->last : file, self->missing, error);
    if (status == WEIR_OK)
        status = put_times(self, file, 1, error);
    if (status == WEIR_OK) {
        self->missing = 0;
        weir_item_free(self->last);
        self->last = is_frame ? weir_item_copy(file) : NULL;
    }
    weir_item_free(file);
    return status;
}

weir_status outlet_finish(outlet *self, weir_error *error)
{
    return self->last ? put_times(self, self->last, self->missing, error) : WEIR_OK;
}

void outlet_free(outlet *self)
{
    free(self->header);
    weir_item_free(self->last);
}
