/* WebP through libwebp. */
#ifndef CODECS_WEBP_H
#define CODECS_WEBP_H

#include "../metadata/metadata.h"

weir_status webp_probe(const weir_item *file, const weir_decoding *settings, weir_header *header,
                       weir_error *error);
weir_status webp_decode(const weir_item *file, const weir_decoding *settings, weir_item *image,
                        void *pixels, weir_error *error);
weir_status webp_encode(const weir_item *image, const weir_encoding *settings, weir_item *file,
                        weir_error *error);

#endif
