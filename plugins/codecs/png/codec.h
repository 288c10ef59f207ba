/* PNG. libpng reads the pixels; the other chunks, and all writing, are done here. */
#ifndef CODECS_PNG_H
#define CODECS_PNG_H

#include "../deflate/deflate.h"
#include "../metadata/metadata.h"

#define SIGNATURE LITERAL("\x89PNG\r\n\x1a\n")
#define XMP_KEYWORD "XML:com.adobe.xmp"

/* chunks.c */

/* The contents of the first sound chunk of that type, before the pixels or after them. */
span chunk_find(span file, const char *type);
bool chunks_are_whole(span file);
weir_status chunks_attach(span file, weir_item *image, weir_error *error);

/* Returns what `chunk_end` needs, once the contents have been added. */
size_t chunk_begin(output *output, const char *type);
void chunk_end(output *output, size_t start);
void chunks_write(const metadata *blocks, deflater *deflater, output *output);

/* space.c. The profile that cICP, or gAMA and cHRM, amount to; nothing for sRGB. */
void space_as_profile(span file, bool gray, output *profile);

/* filter.c */

enum {
    FILTER_MARGIN = 16 /* bytes that must exist on both sides of a row; zero on its left */
};

typedef enum filter {
    FILTER_NONE,
    FILTER_SUB,
    FILTER_UP,
    FILTER_AVERAGE,
    FILTER_PAETH,
} filter;

/* Writes the filter's number and `size` bytes, and may spoil a margin after them. */
void filter_row(filter filter, const uint8_t *row, const uint8_t *above, size_t size,
                size_t pixel_size, uint8_t *to);

weir_status png_probe(const weir_item *file, const weir_decoding *settings, weir_header *header,
                      weir_error *error);
weir_status png_decode(const weir_item *file, const weir_decoding *settings, weir_item *image,
                       void *pixels, weir_error *error);
weir_status png_encode(const weir_item *image, const weir_encoding *settings, weir_item *file,
                       weir_error *error);

#endif
