/* JPEG's marker segments, for any decoder or encoder of its pixels. */
#ifndef CODECS_SEGMENTS_H
#define CODECS_SEGMENTS_H

#include "../metadata/metadata.h"

enum {
    MARKER_EXIF = 0xe1, /* and XMP */
    MARKER_PROFILE = 0xe2,
    MARKER_PHOTOSHOP = 0xed,
    MARKER_COMMENT = 0xfe,
};

/* The units of JFIF's density. */
enum {
    PER_INCH = 1,
    PER_CENTIMETRE = 2,
};

typedef struct census {
    size_t segments, scans;
} census;

/* Notes in `found` what a segment holds, unless that is a part of the profile. */
void segment_read(int marker, span contents, metadata *found, output *notes);
/* Up to the end of the picture, or the start of scan number `last_scan`. */
census segments_count(span file, size_t last_scan);
/* All that goes between the JFIF segment and the tables: nothing, for an image without metadata.
 * `output` ends with that segment, whose density is filled in. */
void segments_write(const weir_item *image, uint32_t channels, weir_metadata policy,
                    output *output);

#endif
