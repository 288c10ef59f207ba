/* What a file says about its picture. Decoders attach it as they find it, and what an encoder may
 * write of it is decided here, the same for every format. */
#ifndef CODECS_METADATA_H
#define CODECS_METADATA_H

#include "../common/picture.h"
#include "tags.h"

/* In dots an inch; zero if unknown. */
typedef struct resolution {
    uint16_t x, y;
} resolution;

/* Any may be none. The attachments in item.h say what each holds. */
typedef struct metadata {
    span profile, exif, xmp, iptc, notes;
    resolution resolution; /* of JFIF or pHYs */
    bool transposed;       /* the decoder has made rows of the columns that all these speak of */
} metadata;

/* metadata.c */

weir_status metadata_attach(weir_item *image, const metadata *found, weir_error *error);

typedef struct selection {
    metadata blocks; /* to be written; they point into the image and into what follows */
    output profile, exif, xmp, iptc, notes;
} selection;

/* For a file of that many channels. False if memory ran out; free the selection either way. */
bool metadata_select(selection *selection, const weir_item *image, uint32_t channels,
                     weir_metadata policy);
void selection_free(selection *selection);

/* resolution.c */

#define INCHES_A_CENTIMETRE (1 / 2.54)
#define INCHES_A_METRE (100 / 2.54)

/* From dots in a unit of that many inches. Unknown if it is out of range. */
resolution resolution_from(double x, double y, double inches);
bool resolution_attach(weir_item *image, resolution resolution);
/* The attached one, or else that of the tags, for the upright picture. The tags are made to suit
 * that too, and those that have none are given it, in `room`. */
resolution resolution_gather(const weir_item *image, bool transposed, tags *tags, uint32_t room[4]);

/* exif.c */

enum {
    ARTIST = 0x013b,
    COPYRIGHT = 0x8298,
    CAPTURE_TIME = IN_EXIF + 0x9003,
    CAPTURE_ZONE = IN_EXIF + 0x9011,
};

#define EXIF_PREFIX LITERAL("Exif\0\0")

/* JPEG has the prefix, and some writers put it in other formats too. */
span exif_without_prefix(span exif);
/* 1 to 8; 1 if it does not say. */
int exif_orientation(span exif);
/* Writes those of the tags that the policy allows, if any, and removes the others. */
void exif_write(tags *tags, weir_metadata policy, output *output);

/* xmp.c */

/* Appends the text of the first property of that name; the members of a list, if `all`. */
void xmp_find(span xmp, const char *name, bool all, output *text);
/* Without previews, and without what describes the stored pixels. */
void xmp_write(span xmp, bool transposed, output *output);

/* iptc.c */

/* Appends the text of every dataset of that number in the application record. */
void iptc_find(span iptc, uint8_t number, output *text);
/* Without previews, and without what describes the stored pixels. */
void iptc_write(span iptc, output *output);

/* notes.c */

typedef struct note {
    const char *keyword, *text;
} note;

void notes_add(output *notes, span keyword, span text);
/* Moves past one. False after the last. */
bool notes_take(span *notes, note *note);
/* Empty if there is none. */
const char *notes_find(span notes, const char *keyword);
void notes_write(span notes, weir_metadata policy, output *output);

#endif
