/* TIFF. libtiff reads the pixels; the tags about them, and all writing, are done here. */
#ifndef CODECS_TIFF_H
#define CODECS_TIFF_H

#include <tiffio.h>

#include "../metadata/metadata.h"

/* source.c. A file in memory, opened at its first page. */

typedef struct source {
    TIFF *tiff;
    span file;
    uint64_t position;
    uint32_t pages;
    tags tags;           /* of the page, as the file has them */
    bool ran_out;        /* something was looked for past the end */
    char complaint[256]; /* libtiff's first; empty if there is none */
} source;

/* Close it whether or not this fails. */
weir_status source_open(source *source, const weir_item *file, const weir_decoding *settings,
                        weir_error *error);
weir_status source_fail(const source *source, weir_error *error);
void source_close(source *source);

/* layout.c. How a page is stored. */

enum {
    MOST_SAMPLES = 32 /* in a pixel */
};

typedef struct layout {
    weir_shape shape; /* of the result, before it is turned upright */
    int orientation;
    uint16_t photometric, bits, samples;
    uint32_t colors; /* how many of the samples are colour */
    uint32_t alpha;  /* which of them is alpha; 0 for none */
    bool premultiplied;
    bool planar;
    bool by_libtiff;      /* a colour space that only its conversion to RGBA knows */
    uint16_t *palette[3]; /* libtiff's */
    uint32_t palette_white;
    uint32_t piece_width, piece_height; /* of a tile or a strip */
} layout;

weir_status layout_read(const source *source, layout *layout, weir_error *error);

/* samples.c */

/* `count` pixels from one row of each plane, as the result holds them. Each of the two rooms takes
 * that many pixels of five samples; the result is in one of them, or in the first plane. */
const uint8_t *samples_convert(const layout *layout, const ink *ink, const uint8_t *const *planes,
                               uint32_t count, uint8_t *const rooms[2]);

weir_status tiff_probe(const weir_item *file, const weir_decoding *settings, weir_header *header,
                       weir_error *error);
weir_status tiff_decode(const weir_item *file, const weir_decoding *settings, weir_item *image,
                        void *pixels, weir_error *error);
weir_status tiff_encode(const weir_item *image, const weir_encoding *settings, weir_item *file,
                        weir_error *error);

#endif
