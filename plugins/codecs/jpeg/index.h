/* What the decoder's kernels are sent for a batch. cl_kernels/jpeg/scan.cl has the formats. */
#ifndef CODECS_JPEG_INDEX_H
#define CODECS_JPEG_INDEX_H

#include "device.h"

#include "scan.cl"

enum {
    TABLES_RECALLED = 8
};

typedef struct known_table {
    JHUFF_TBL source;
    bool is_ac;
    uint32_t offset;
} known_table;

typedef struct scans {
    output index;     /* a scan for each item, then tables and intervals */
    uint8_t *streams; /* with room for every file, and SCAN_OVERHEAD for each */
    size_t stream_bytes;
    known_table tables[TABLES_RECALLED]; /* the latest, since most files have the same */
    size_t table_count;

    uint64_t pieces, blocks, sample_bytes;       /* in all */
    size_t most_pieces, most_groups, most_tiles; /* of any one scan */
    bool lacks_slots;                            /* some scan does, until assign_slots */
} scans;

enum {
    SCAN_OVERHEAD = 2 * STREAM_SLACK
};

/* index.c. False leaves the file to the host. */
bool scans_add(scans *self, size_t number, const struct jpeg_decompress_struct *jpeg,
               int orientation);

/* lookup.c. False for a table with more long codes than there is room for. */
bool lookup_build(const JHUFF_TBL *table, bool is_ac, uint16_t entries[TABLE_ENTRIES]);

/* unstuff.c */

enum {
    NO_MARKER = -1
};

/* Copies the bytes of `*rest` up to the next marker, which it moves past and returns, and advances
 * `*to`. With NO_MARKER it may leave the last byte, which could begin one. */
int unstuff(span *rest, uint8_t **to);

#endif
