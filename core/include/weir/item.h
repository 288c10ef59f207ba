/* Items: an identity, a key, typed fields and a payload. */
#ifndef WEIR_ITEM_H
#define WEIR_ITEM_H

#include <weir/value.h>

/* One thread uses an item at a time. Copies share their payload and may go to other threads. */
typedef struct weir_item weir_item;

/* An item with no payload, or NULL when out of memory. Outputs are named after `key`. */
WEIR_API weir_item *weir_item_new(weir_engine *engine, const char *key);
/* Cheap: the payload is shared, and so must no longer be written. */
WEIR_API weir_item *weir_item_copy(const weir_item *item);
WEIR_API void weir_item_free(weir_item *item);

/* The identity by which joins match: the input's place in the stream, and the piece of it. */
WEIR_API uint64_t weir_item_input(const weir_item *item);
WEIR_API uint64_t weir_item_part(const weir_item *item);

/* When its input left the source, in seconds since 1970. */
WEIR_API double weir_item_arrival(const weir_item *item);

WEIR_API const char *weir_item_key(const weir_item *item);
WEIR_API bool weir_item_set_key(weir_item *item, const char *key);
/* Where the input came from, for messages and reports. Defaults to the key. */
WEIR_API const char *weir_item_path(const weir_item *item);
WEIR_API bool weir_item_set_path(weir_item *item, const char *path);

WEIR_API const weir_shape *weir_item_shape(const weir_item *item);
/* NULL while the payload is only on a device. */
WEIR_API const void *weir_item_data(const weir_item *item);
/* Replaces the payload with an uninitialised one for the caller to fill. NULL on failure. */
WEIR_API void *weir_item_allocate(weir_item *item, const weir_shape *shape, weir_error *error);
/* Replaces the payload with the caller's memory, which is only read. `release(owner)` is called,
 * on any thread, once no item needs it: at once if this fails. */
WEIR_API weir_status weir_item_wrap(weir_item *item, const weir_shape *shape, const void *data,
                                    void (*release)(void *owner), void *owner, weir_error *error);

/* A record; NULL while it has no field. */
WEIR_API const weir_value *weir_item_fields(const weir_item *item);
/* Takes over `value`, also when it fails. */
WEIR_API bool weir_item_set_field(weir_item *item, const char *name, weir_value *value);
/* The same for every member of a record. */
WEIR_API bool weir_item_set_fields(weir_item *item, weir_value *record);

/* Named bytes that travel with an item but are not reported. Size 0 removes one. */
#define WEIR_FORMAT "format"   /* the name of the codec that decoded it, with its terminator */
#define WEIR_PROFILE "profile" /* ICC; a kernel that turns colour to gray, or back, drops it */
/* The next four are as the input had them. Encoders leave out what is stale or private. */
#define WEIR_EXIF "exif" /* a TIFF structure, without JPEG's "Exif" before it */
#define WEIR_XMP "xmp"
#define WEIR_IPTC "iptc"     /* IIM datasets */
#define WEIR_NOTES "notes"   /* pairs of a PNG keyword and UTF-8 text, each with its terminator */
#define WEIR_TIMING "timing" /* a weir_timing */
WEIR_API bool weir_item_attach(weir_item *item, const char *name, const void *data, size_t size);
WEIR_API const void *weir_item_attachment(const weir_item *item, const char *name, size_t *size);

/* 0 over 0 where it is not known. */
typedef struct weir_ratio {
    uint32_t above, below;
} weir_ratio;

/* Of a frame of video. */
typedef struct weir_timing {
    int64_t time;      /* when it is shown, in units */
    weir_ratio unit;   /* seconds */
    weir_ratio rate;   /* frames a second */
    weir_ratio aspect; /* a pixel's width over its height */
    uint64_t dropped;  /* frames, just before this one */
} weir_timing;

/* The whole item as bytes for a machine of the same byte order. The caller frees them. */
WEIR_API weir_status weir_item_serialize(const weir_item *item, void **data, size_t *size,
                                         weir_error *error);
WEIR_API weir_status weir_item_deserialize(weir_engine *engine, const void *data, size_t size,
                                           weir_item **item, weir_error *error);

/* A table is a structure of arrays that describes itself, so that a kernel can read it as well:
 * a uint64_t count of columns, that many weir_column, then the arrays. Columns may differ in
 * length, which lets one index into another, as text and references to many do. */
typedef struct weir_column {
    char name[104];
    uint32_t sample; /* a weir_sample */
    uint32_t text;   /* zero, or 1 as in rows.h */
    uint64_t count;
    uint64_t offset; /* from the start of the table; weir_item_allocate_table sets it */
} weir_column;

/* Makes the payload a zeroed table and returns its start. NULL on failure. */
WEIR_API void *weir_item_allocate_table(weir_item *item, const weir_column *columns, size_t count,
                                        weir_error *error);
/* NULL past the last column, and for anything that is not a sound table. */
WEIR_API const weir_column *weir_item_column(const weir_item *item, size_t index);

#endif
