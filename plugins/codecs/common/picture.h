/* What the codecs share: orientation, profiles, and rows in the form that a format can hold. */
#ifndef CODECS_PICTURE_H
#define CODECS_PICTURE_H

#include <weir/codec.h>

/* orient.c */

/* 1 to 8, from EXIF that starts with "Exif\0\0" or with its TIFF header. 1 if it does not say. */
int exif_orientation(const uint8_t *exif, size_t size);
/* Between stored and upright; either way is the same. */
weir_shape orient_shape(weir_shape shape, int orientation);
/* Copies row `y` of the stored picture to where it belongs in the upright one. */
void orient_row(const uint8_t *row, uint32_t y, int orientation, const weir_shape *upright,
                uint8_t *pixels);

/* profile.c. A profile goes only with pixels of its own space, gray or RGB; others are dropped. */

weir_status attach_profile(weir_item *image, const uint8_t *profile, size_t size,
                           weir_error *error);
const uint8_t *profile_for(const weir_item *image, uint32_t channels, size_t *size);

/* rows.c */

/* Row `y` as `wanted`, whose samples are whole numbers. Where that has no alpha, `background` shows
 * through. Points into the image if nothing needs changing, and otherwise at `room`. */
const uint8_t *row_as(const weir_item *image, uint32_t y, const weir_shape *wanted,
                      const uint8_t background[3], uint8_t *room);

/* output.c. A file that grows in memory. Starts zeroed. */
typedef struct output {
    uint8_t *data;
    size_t size, capacity;
} output;

/* Makes room for that many more bytes. */
bool output_reserve(output *output, size_t more);
/* Makes it the item's payload if `status` is WEIR_OK, and otherwise frees it. */
weir_status output_finish(output *output, weir_status status, weir_item *file, weir_error *error);

#endif
