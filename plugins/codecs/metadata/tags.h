/* TIFF's directories of tags, of which EXIF is made too.
 *
 * libexif would not do: it reads no more than 64 KB and no BigTIFF, and cannot write the directory
 * of a TIFF file. */
#ifndef CODECS_TAGS_H
#define CODECS_TAGS_H

#include "../common/bytes.h"

/* A tag's name is its number plus its directory. */
enum {
    IN_MAIN = 0,
    IN_EXIF = 1 << 16,
    IN_GPS = 2 << 16,
};

typedef enum tag_type {
    TYPE_BYTE = 1,
    TYPE_TEXT = 2,
    TYPE_SHORT = 3,
    TYPE_LONG = 4,
    TYPE_RATIONAL = 5,
    TYPE_OPAQUE = 7,
    TYPE_SIGNED_RATIONAL = 10,
    TYPE_DOUBLE = 12, /* the last that EXIF has */
} tag_type;

typedef struct tag {
    uint32_t name;
    tag_type type;
    span value;
    bool swapped; /* not in the host's byte order */
} tag;

/* In order of name, pointing into what they were read from. Starts zeroed. */
typedef struct tags {
    size_t count;
    tag list[512];
} tags;

/* The first directory of a TIFF structure, with its EXIF and GPS ones; or else the one at `offset`.
 * Whatever is damaged is left out. */
void tags_read(tags *tags, span tiff, uint64_t offset);
/* One without a value if it is missing. */
tag tags_find(const tags *tags, uint32_t name);
/* 0 past the last. */
uint64_t tag_number(tag tag, size_t index);
/* Adds or replaces one. `value` is not copied, and if it is none, nothing happens. */
void tags_set(tags *tags, uint32_t name, tag_type type, span value);
void tags_remove(tags *tags, uint32_t name);
/* Each gets the value of the other, if both are there. */
void tags_exchange(tags *tags, uint32_t name, uint32_t other);

/* These two write a TIFF structure in the host's byte order, which must be all that `output` holds.
 * The pixels of a TIFF file go between them. */
void tags_write_header(output *output);
void tags_write(tags *tags, output *output);

#endif
