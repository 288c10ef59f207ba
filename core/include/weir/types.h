/* Errors and shapes: the vocabulary that every other Weir header shares. */
#ifndef WEIR_TYPES_H
#define WEIR_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define WEIR_API extern "C" __attribute__((visibility("default")))
#else
#define WEIR_API __attribute__((visibility("default")))
#endif
#define WEIR_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* Owns the plugins, the devices and the memory pools, and so outlives everything made from it. */
typedef struct weir_engine weir_engine;

/* The first four are also the exit codes of the weir command. */
typedef enum weir_status {
    WEIR_OK = 0,
    WEIR_FAILED = 1,  /* this item failed; the others go on */
    WEIR_INVALID = 2, /* wrong usage or an invalid pipeline */
    WEIR_FATAL = 3,   /* the run cannot go on */
    WEIR_END,         /* there is no more, or the run is stopping */
    WEIR_TIMEOUT,     /* not yet; ask again */
    WEIR_DROPPED,     /* this item was filtered out or is not needed */
} weir_status;

/* For callers that act on why something failed. Treat any that you do not know as the first. */
typedef enum weir_reason {
    WEIR_REASON_OTHER,
    WEIR_REASON_NO_MEMORY, /* on the host or on a device */
    WEIR_REASON_CONFLICT,  /* an output's name belongs to another file */
} weir_reason;

/* Filled by a call that returns WEIR_FAILED, WEIR_INVALID or WEIR_FATAL. */
typedef struct weir_error {
    weir_status status;
    weir_reason reason; /* weir_fail clears it, so set it afterwards */
    uint32_t device;    /* set by the engine: the index of the one at fault plus one, or zero */
    uint32_t reserved[5];
    char message[4096];
} weir_error;

/* Both return the error's status, for `return weir_fail(...)`. */
WEIR_API weir_status weir_fail(weir_error *error, weir_status status, const char *format, ...)
    WEIR_PRINTF(3, 4);
WEIR_API weir_status weir_error_prefix(weir_error *error, const char *format, ...)
    WEIR_PRINTF(2, 3);

static inline weir_status weir_no_memory(weir_error *error)
{
    weir_fail(error, WEIR_FATAL, "out of memory");
    error->reason = WEIR_REASON_NO_MEMORY;
    return WEIR_FATAL;
}

/* Bits, so that a port can accept several. */
typedef enum weir_payload {
    WEIR_NOTHING = 1, /* fields alone */
    WEIR_BYTES = 2,
    WEIR_IMAGE = 4,
    WEIR_TENSOR = 8,
    WEIR_TABLE = 16,
    WEIR_ANY = 0xffff,
} weir_payload;

/* Images use the first three; white is 255, 65535 and 1. Samples are in host byte order. */
typedef enum weir_sample {
    WEIR_U8,
    WEIR_U16,
    WEIR_F32,
    WEIR_F16,
    WEIR_F64,
    WEIR_I32,
    WEIR_I64,
} weir_sample;

enum {
    WEIR_MAX_RANK = 6,
    WEIR_MAX_SIDE = 1 << 24, /* of an image, so that a float holds any coordinate exactly */
};

/* What a payload holds. Image rows run top to bottom, channels interleaved, with no padding. */
typedef struct weir_shape {
    weir_payload payload;
    weir_sample sample;                       /* images and tensors */
    uint32_t width, height;                   /* images */
    uint32_t channels;                        /* 1 gray, 3 RGB; one more for straight alpha */
    uint32_t reduction;                       /* 2, 4 or 8 after a reduced decode, otherwise 0 */
    uint32_t original_width, original_height; /* before that reduction */
    uint32_t original_left, original_top; /* where that picture begins in this one, in its pixels */
    uint32_t rank;                        /* tensors, which are row-major */
    uint32_t reserved[3];                 /* zero */
    uint64_t dimensions[WEIR_MAX_RANK];   /* a table of schema.h has a hash of its columns here */
    uint64_t length;                      /* bytes and tables, in bytes */
} weir_shape;

WEIR_API weir_shape weir_image_shape(uint32_t width, uint32_t height, uint32_t channels,
                                     weir_sample sample);
WEIR_API weir_shape weir_bytes_shape(uint64_t length);
WEIR_API size_t weir_sample_size(weir_sample sample);
/* SIZE_MAX for a shape that is malformed or too large to address. */
WEIR_API size_t weir_shape_size(const weir_shape *shape);
/* The bytes in one row of an image. */
WEIR_API size_t weir_shape_stride(const weir_shape *shape);

typedef enum weir_marker_kind {
    WEIR_INPUT_FINISHED, /* every item of this input has gone by */
    WEIR_INPUT_FAILED,
    WEIR_INPUT_FILTERED, /* this input brought no item here */
    WEIR_WATERMARK,      /* no later item has an event time before `time` */
    WEIR_CHECKPOINT,     /* stages save their state right after seeing this */
    WEIR_STREAM_END,     /* `number` frames were dropped after the last one */
    WEIR_TICK,           /* no later item arrived before `time`; see weir_stage_wake_at */
} weir_marker_kind;

/* Travels in order with the items. Ignore the kinds that you do not know. */
typedef struct weir_marker {
    size_t size;
    weir_marker_kind kind;
    uint64_t number; /* of the input, or of the checkpoint */
    double time;
    const char *key, *path;    /* of the input */
    const char *stage, *cause; /* of its failure */
    weir_reason reason;
} weir_marker;

/* Right and bottom are one past the last. */
typedef struct weir_region {
    int32_t left, top, right, bottom;
} weir_region;

/* A process's place among those that make one run together. */
typedef struct weir_seat {
    size_t size;
    uint32_t rank, ranks;
    uint32_t rank_on_host, ranks_on_host;
    uint32_t core_sharers; /* the ranks that may run on any of this one's cores, itself included */
} weir_seat;

/* What to do about an output that an earlier run left. */
typedef enum weir_existing {
    WEIR_EXISTING_DEFAULT,
    WEIR_EXISTING_REPLACE,
    WEIR_EXISTING_SKIP,
    WEIR_EXISTING_FAIL,
    WEIR_EXISTING_NUMBER,
} weir_existing;

#endif
