/* A file that grows in memory while it is encoded. */
#include <stdlib.h>

#include "picture.h"

bool output_reserve(output *output, size_t more)
{
    if (output->size + more <= output->capacity)
        return true;
    size_t capacity = 2 * output->size + more;
    uint8_t *data = realloc(output->data, capacity);
    if (!data)
        return false;
    output->data = data;
    output->capacity = capacity;
    return true;
}

weir_status output_finish(output *output, weir_status status, weir_item *file, weir_error *error)
{
    /* A batch holds hundreds of small files, which must not each keep the room of a large one. */
    uint8_t *fitted = output->size ? realloc(output->data, output->size) : NULL;
    output->data = fitted ? fitted : output->data;
    weir_shape shape = weir_bytes_shape(output->size);
    if (status == WEIR_OK)
        return weir_item_wrap(file, &shape, output->data, free, output->data, error);
    free(output->data);
    return status;
}
