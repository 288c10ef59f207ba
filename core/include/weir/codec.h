/* The ABI of codecs: between a file's bytes and an image.
 *
 * Functions are called from many threads at once. A damaged file is WEIR_FAILED, with a message
 * that leaves out the file's name. */
#ifndef WEIR_CODEC_H
#define WEIR_CODEC_H

#include <weir/work.h>

/* Where a codec runs. */
typedef enum weir_side {
    WEIR_SIDE_AUTO,
    WEIR_SIDE_HOST,
    WEIR_SIDE_DEVICE,
} weir_side;

/* What is written besides the pixels and their profile. */
typedef enum weir_metadata {
    WEIR_METADATA_SAFE, /* author, copyright and capture time */
    WEIR_METADATA_KEEP, /* all that is still true, with location and serial numbers */
    WEIR_METADATA_STRIP,
} weir_metadata;

/* How much time goes into making a file small. */
typedef enum weir_compression {
    WEIR_COMPRESSION_FAST,
    WEIR_COMPRESSION_SMALL,
} weir_compression;

/* The engine allocates the next three structs, zeroed, and may add members at their ends. */

typedef struct weir_decoding {
    size_t size;
    weir_side side;
    bool shrink; /* a reduced decode is allowed where every consumer can do with less */
    uint64_t max_pixels;
    bool first_frame; /* stands for an animation or several pages, which otherwise fail */
    /* For `decode`, unless it is empty: the only pixels that must be filled in. Whether a file
     * fails must not depend on it. */
    weir_region part;
} weir_decoding;

typedef struct weir_header {
    size_t size;
    weir_shape shape;       /* upright, at full size */
    uint32_t max_reduction; /* can divide the sides by powers of two up to this, rounding up */
    /* What that rounding adds lies at the left, or at the top, since the file is mirrored. */
    bool from_right, from_bottom;
    uint64_t scratch; /* bytes that decoding needs besides the image, where they grow with it */
    uint64_t device_scratch; /* and that the device form needs, besides as much as the image */
} weir_header;

typedef struct weir_encoding {
    size_t size;
    weir_side side;
    const char *format; /* a codec's name; NULL for the bytes that the image was decoded from */
    int quality;        /* 1 to 100 */
    int subsampling;    /* 420, 422, 440 or 444 */
    bool progressive;
    uint8_t background[3]; /* shows through where the format has no alpha */
    bool lossless;         /* for a format that can be either */
    weir_compression compression;
    weir_metadata metadata;
} weir_encoding;

typedef struct weir_codec {
    size_t size;
    const char *name;
    /* Lower case, separated by commas, the usual one first: "jpg,jpeg". */
    const char *extensions;
    /* How a file begins, in hexadecimal with ?? for any byte, separated by commas. */
    const char *signatures;

    weir_status (*probe)(const weir_item *file, const weir_decoding *settings, weir_header *header,
                         weir_error *error);
    /* Fills `pixels`, whose shape is `image`'s: as probed, perhaps reduced. May attach to it. */
    weir_status (*decode)(const weir_item *file, const weir_decoding *settings, weir_item *image,
                          void *pixels, weir_error *error);
    /* Gives `file` its payload. Takes any channels and sample type. Optional. */
    weir_status (*encode)(const weir_item *image, const weir_encoding *settings, weir_item *file,
                          weir_error *error);

    /* Optional forms that work on a batch on a device, and give the same bytes as those above.
     * The files stay on the host: `device_decode` uploads what it needs of its inputs, and
     * `device_encode` reads back its results and gives each output its payload.
     *
     * The host forms take over an item that is declined, or whose output's frame a decoding kernel
     * gives a status. They take over all of them after WEIR_DROPPED or WEIR_FAILED. */
    uint32_t faster_devices; /* the types of device where WEIR_SIDE_AUTO picks these forms */
    weir_enqueue device_decode, device_encode;
    const char *decode_kernels, *encode_kernels; /* OpenCL C, in which LANES is 1 */
} weir_codec;

/* In `device_encode`: the settings of one item. */
WEIR_API const weir_encoding *weir_work_encoding(const weir_work *work, size_t index);
/* In `device_encode`: makes a part of what weir_work_pinned gave the payload of one output. */
WEIR_API void weir_work_deliver(weir_work *work, size_t index, const void *file, size_t bytes);

/* Decodes a file in any installed format, on the host, into an item for the caller to free. */
WEIR_API weir_status weir_decode(weir_engine *engine, const void *bytes, size_t size,
                                 uint64_t max_pixels, weir_item **image, weir_error *error);

/* The name of an installed codec, or NULL. Neither loads a plugin. */
WEIR_API const char *weir_format_named(const weir_engine *engine, const char *name_or_extension);
WEIR_API const char *weir_format_of(const weir_engine *engine, const void *start, size_t size);
/* The usual extension of an installed format. */
WEIR_API const char *weir_format_extension(const weir_engine *engine, const char *format);
/* Whether a file's start fits a list in the form of weir_codec.signatures. */
WEIR_API bool weir_signature_matches(const char *signatures, const void *start, size_t size);

#endif
