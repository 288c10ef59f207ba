/* PNG through libpng. */
#ifndef CODECS_PNG_H
#define CODECS_PNG_H

#include <png.h>

#include "../common/picture.h"

/* For png_create_*_struct, whose error pointer is a weir_error. */
void png_on_error(png_structp png, png_const_charp message);
void png_on_warning(png_structp png, png_const_charp message);
/* Call after the header, in either direction: PNG's 16-bit samples are big-endian. */
void png_use_host_order(png_structp png);

weir_status png_probe(const weir_item *file, const weir_decoding *settings, weir_header *header,
                      weir_error *error);
weir_status png_decode(const weir_item *file, const weir_decoding *settings, weir_item *image,
                       void *pixels, weir_error *error);
weir_status png_encode(const weir_item *image, const weir_encoding *settings, weir_item *file,
                       weir_error *error);

#endif
