/* What the codecs share about pixels: orientation, colour, and rows that a format can hold. */
#ifndef CODECS_PICTURE_H
#define CODECS_PICTURE_H

#include <sys/param.h>

#include <weir/codec.h>

#include "bytes.h"

#define ENDS_EARLY "the file ends early (still being copied?)"

/* limits.c */

/* Fails for more than one, unless the first will do. `noun` is "frames" or "pages". */
weir_status check_frames(const weir_decoding *settings, uint32_t count, const char *noun,
                         weir_error *error);
weir_status check_sides(const weir_item *image, const char *format, uint32_t longest,
                        weir_error *error);
/* A lack of memory that fails only the image that is too large. */
weir_status fail_for_room(const weir_item *image, weir_error *error);

/* orient.c. Orientations are those of TIFF and EXIF, 1 to 8. */

/* Between stored and upright; either way is the same. */
weir_shape orient_shape(weir_shape shape, int orientation);
/* Whether the stored picture's rows are the upright one's columns. */
bool transposes(int orientation);
/* Whether the stored picture begins at the upright one's right, or at its bottom. */
bool runs_leftward(int orientation);
bool runs_upward(int orientation);
/* Copies `count` pixels, from `x` and `y` of the stored picture, into the upright one. */
void orient_run(const uint8_t *run, uint32_t x, uint32_t y, uint32_t count, int orientation,
                const weir_shape *upright, uint8_t *pixels);
void orient_all(const uint8_t *stored, int orientation, const weir_shape *upright, uint8_t *pixels);

/* profile.c. A profile goes only with pixels of its own space, gray or RGB; others are dropped. */

weir_status attach_profile(weir_item *image, span profile, weir_error *error);
/* For a file of that many channels. Where gray is written as RGB, one with its curve is made in
 * `room`. */
span profile_for(const weir_item *image, uint32_t channels, output *room);
/* Closes a profile of Little CMS, or NULL, and puts its bytes in an empty `output`. */
void profile_save(void *profile, output *output);

/* ink.c. CMYK to sRGB, for samples in which zero is no ink. */

typedef struct ink {
    weir_sample sample; /* 8 or 16 bits */
    bool alpha;
    void *context, *transform; /* of Little CMS; NULL without a usable profile */
} ink;

/* Takes `sample` and `alpha` from the shape of the result. */
ink ink_open(span profile, const weir_shape *shape);
void ink_to_rgb(const ink *ink, const uint8_t *cmyk, uint8_t *rgb, uint32_t count);
void ink_close(ink *ink);

/* rows.c */

/* Row `y` as `wanted`, whose samples are whole numbers: of 8 bits, if its channels differ. Where it
 * has no alpha, `background` shows through. Points into the image if nothing needs changing, and
 * otherwise at `room`. */
const uint8_t *row_as(const weir_item *image, uint32_t y, const weir_shape *wanted,
                      const uint8_t background[3], uint8_t *room);

/* For the two types of sample that are whole numbers. */

static inline uint32_t white_of(weir_sample sample)
{
    return sample == WEIR_U8 ? UINT8_MAX : UINT16_MAX;
}

static inline uint32_t level_at(const uint8_t *row, size_t index, weir_sample sample)
{
    uint16_t deep;
    if (sample == WEIR_U8)
        return row[index];
    memcpy(&deep, row + index * sizeof deep, sizeof deep);
    return deep;
}

static inline void set_level(uint8_t *row, size_t index, weir_sample sample, uint32_t level)
{
    uint16_t deep = (uint16_t)level;
    if (sample == WEIR_U8)
        row[index] = (uint8_t)level;
    else
        memcpy(row + index * sizeof deep, &deep, sizeof deep);
}

#endif
