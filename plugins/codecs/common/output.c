/* Bytes that grow in memory, such as a file while it is encoded. */
#include <stdlib.h>

#include "bytes.h"

bool output_reserve(output *output, size_t more)
{
    if (!output->failed && output->size + more > output->capacity) {
        size_t capacity = 2 * output->size + more;
        uint8_t *data = realloc(output->data, capacity);
        output->failed = !data;
        output->data = data ? data : output->data;
        output->capacity = data ? capacity : output->capacity;
    }
    return !output->failed;
}

void output_add(output *output, const void *data, size_t size)
{
    if (size && output_reserve(output, size)) {
        memcpy(output->data + output->size, data, size);
        output->size += size;
    }
}

void output_add_span(output *output, span bytes)
{
    output_add(output, bytes.data, bytes.size);
}

void output_add_big_endian(output *output, uint32_t value, size_t size)
{
    while (size--)
        output_add(output, &(uint8_t){(uint8_t)(value >> 8 * size)}, 1);
}

static bool is_utf8(span text)
{
    int owed = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if ((byte >> 6 == 2) != (owed > 0))
            return false;
        owed = owed ? owed - 1 : (byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0);
    }
    return !owed;
}

void output_add_text(output *output, span text)
{
    text.size = text.size ? strnlen((const char *)text.data, text.size) : 0;
    bool as_it_is = is_utf8(text);
    for (size_t i = 0; i < text.size; i++) {
        uint32_t byte = text.data[i];
        if (as_it_is || byte < 0x80)
            output_add(output, text.data + i, 1);
        else
            output_add_big_endian(output, 0xc080 | byte >> 6 << 8 | (byte & 0x3f), 2);
    }
}

weir_status output_finish(output *output, weir_status status, weir_item *file, weir_error *error)
{
    if (status == WEIR_OK && output->failed)
        status = weir_fail(error, WEIR_FAILED, "there is not memory enough to encode it");
    /* A batch holds hundreds of small files, which must not each keep the room of a large one. */
    uint8_t *fitted = output->size ? realloc(output->data, output->size) : NULL;
    output->data = fitted ? fitted : output->data;
    weir_shape shape = weir_bytes_shape(output->size);
    if (status == WEIR_OK)
        return weir_item_wrap(file, &shape, output->data, free, output->data, error);
    free(output->data);
    return status;
}
