/* IPTC's datasets: each a marker, a record, a number, a length and a value. */
#include "metadata.h"

enum {
    MARKER = 0x1c,
    HEADER_SIZE = 5,
    ENVELOPE = 1,
    APPLICATION = 2,
    IMAGE_TYPE = 130,
    ORIENTATION = 131,
    FIRST_OF_PREVIEW = 200,
    LAST_OF_PREVIEW = 202,
};

/* None after the last, and at one of 32 KB or more, which is no text. */
static span take_dataset(span *iptc)
{
    if (iptc->size < HEADER_SIZE || iptc->data[0] != MARKER || iptc->data[3] >= 0x80)
        return (span){0};
    span dataset = span_part(*iptc, 0, HEADER_SIZE + big_endian(iptc->data + 3, 2));
    *iptc = span_from(*iptc, dataset.size);
    return dataset;
}

void iptc_find(span iptc, uint8_t number, output *text)
{
    size_t start = text->size;
    for (span dataset; (dataset = take_dataset(&iptc)).size;) {
        if (dataset.data[1] != APPLICATION || dataset.data[2] != number)
            continue;
        if (text->size > start)
            output_add_span(text, LITERAL("; "));
        output_add_text(text, span_from(dataset, HEADER_SIZE));
    }
}

void iptc_write(span iptc, output *output)
{
    for (span dataset; (dataset = take_dataset(&iptc)).size;) {
        uint8_t record = dataset.data[1], number = dataset.data[2];
        bool stale = number == IMAGE_TYPE || number == ORIENTATION ||
                     (number >= FIRST_OF_PREVIEW && number <= LAST_OF_PREVIEW);
        if (record == ENVELOPE || (record == APPLICATION && !stale))
            output_add_span(output, dataset);
    }
}
