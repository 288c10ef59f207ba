/* Bytes that are being read, and bytes that are being written. */
#ifndef CODECS_BYTES_H
#define CODECS_BYTES_H

#include <string.h>

#include <weir/item.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Someone else's bytes. Size 0 stands for "none". */
typedef struct span {
    const uint8_t *data;
    size_t size;
} span;

/* Of a string literal, which may hold zeros; its terminator is left out. */
#define LITERAL(text) ((span){(const uint8_t *)(text), sizeof(text) - 1})

static inline span span_of_text(const char *text)
{
    return (span){(const uint8_t *)text, strlen(text)};
}

static inline span span_of_file(const weir_item *file)
{
    return (span){weir_item_data(file), weir_item_shape(file)->length};
}

static inline span span_attached(const weir_item *item, const char *name)
{
    span found;
    found.data = weir_item_attachment(item, name, &found.size);
    return found;
}

/* None, unless all of the part is there. */
static inline span span_part(span whole, uint64_t start, uint64_t size)
{
    bool inside = size && start <= whole.size && size <= whole.size - start;
    return inside ? (span){whole.data + start, size} : (span){0};
}

static inline span span_from(span whole, uint64_t start)
{
    return span_part(whole, start, whole.size - start);
}

static inline bool span_begins(span whole, span start)
{
    return whole.size && whole.size >= start.size && !memcmp(whole.data, start.data, start.size);
}

/* What follows `start`; none if `whole` begins otherwise. */
static inline span span_after(span whole, span start)
{
    return span_begins(whole, start) ? span_from(whole, start.size) : (span){0};
}

static inline uint32_t big_endian(const uint8_t *bytes, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

/* output.c. Bytes that grow in memory. Starts zeroed. Once memory has run out, additions do
 * nothing, so that one check at the end is enough. */
typedef struct output {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
} output;

static inline span span_of_output(const output *output)
{
    return (span){output->data, output->size};
}

/* Makes room for that many more bytes. */
bool output_reserve(output *output, size_t more);
void output_add(output *output, const void *data, size_t size);
void output_add_span(output *output, span bytes);
void output_add_big_endian(output *output, uint32_t value, size_t size);
/* As UTF-8, up to the first zero. Text that is not UTF-8 already is taken for Latin-1. */
void output_add_text(output *output, span text);
/* Makes it the item's payload if `status` is WEIR_OK, and otherwise frees it. */
weir_status output_finish(output *output, weir_status status, weir_item *file, weir_error *error);

#endif
