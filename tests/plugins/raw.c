/* A codec with device forms: "RAW", a byte each for width and height, and RGB xor 0x5a.
 * The device forms decline an image that is 13 pixels wide. */
#include <stdlib.h>
#include <string.h>

#include <weir/codec.h>

#include "raw.cl.h"

enum {
    HEADER = 5,
    DECLINED_WIDTH = 13
};

static void scramble(uint8_t *to, const uint8_t *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        to[i] = from[i] ^ 0x5a;
}

static weir_status probe(const weir_item *file, const weir_decoding *settings, weir_header *header,
                         weir_error *error)
{
    (void)settings;
    const uint8_t *bytes = weir_item_data(file);
    uint64_t size = weir_item_shape(file)->length;
    if (size < HEADER || size != HEADER + (uint64_t)3 * bytes[3] * bytes[4])
        return weir_fail(error, WEIR_FAILED, "it has the wrong length");
    header->shape = weir_image_shape(bytes[3], bytes[4], 3, WEIR_U8);
    return WEIR_OK;
}

static weir_status decode(const weir_item *file, const weir_decoding *settings, weir_item *image,
                          void *pixels, weir_error *error)
{
    (void)settings, (void)error;
    const uint8_t *bytes = weir_item_data(file);
    scramble(pixels, bytes + HEADER, weir_shape_size(weir_item_shape(image)));
    return WEIR_OK;
}

/* Returns where the pixels go. */
static uint8_t *begin_file(const weir_shape *image, weir_item *file, weir_error *error)
{
    weir_shape shape = weir_bytes_shape(HEADER + weir_shape_size(image));
    const uint8_t header[] = {'R', 'A', 'W', (uint8_t)image->width, (uint8_t)image->height};
    return mempcpy(weir_item_allocate(file, &shape, error), header, HEADER);
}

static weir_status encode(const weir_item *image, const weir_encoding *settings, weir_item *file,
                          weir_error *error)
{
    (void)settings;
    const weir_shape *shape = weir_item_shape(image);
    scramble(begin_file(shape, file, error), weir_item_data(image), weir_shape_size(shape));
    return WEIR_OK;
}

static weir_status device_decode(weir_work *work)
{
    size_t count = weir_work_count(work), size = 0;
    uint64_t *starts = calloc(count, sizeof *starts);
    uint8_t *files = malloc(count * (HEADER + 3 * 255 * 255));
    for (size_t i = 0; i < count; i++) {
        const weir_item *file = weir_work_input(work, i, 0);
        size_t length = weir_item_shape(file)->length;
        starts[i] = size + HEADER;
        memcpy(files + size, weir_item_data(file), length);
        if (weir_work_shape(work, i, WEIR_OUTPUT)->width == DECLINED_WIDTH) {
            memset(files + size, 0, length); /* so that only the host can get it right */
            weir_work_decline(work, i);
        }
        size += length;
    }
    weir_memory *sent = weir_work_upload(work, files, size);
    weir_memory *table = weir_work_upload(work, starts, count * sizeof *starts);
    free(files);
    free(starts);
    return weir_work_launch(work, "decode", &(weir_grid){.groups = {count}},
                            WEIR_ARGS(WEIR_MEMORY_ARG(sent), WEIR_MEMORY_ARG(table)));
}

static weir_status device_encode(weir_work *work)
{
    size_t count = weir_work_count(work);
    const weir_frame *last = weir_work_frame(work, count - 1, 0);
    weir_memory *files = weir_work_scratch(work, last->offset + last->length);
    weir_status status = weir_work_launch(work, "encode", &(weir_grid){.groups = {count}},
                                          WEIR_ARGS(WEIR_MEMORY_ARG(files)));
    for (size_t i = 0; i < count && status == WEIR_OK; i++) {
        const weir_frame *frame = weir_work_frame(work, i, 0);
        if (frame->width == DECLINED_WIDTH) {
            weir_work_decline(work, i);
            continue;
        }
        uint8_t *to = begin_file(weir_work_shape(work, i, 0), weir_work_output(work, i),
                                 weir_work_error(work));
        status = weir_work_read(work, files, frame->offset, to, frame->length);
    }
    return status;
}

static const weir_codec raw = {
    .size = sizeof(weir_codec),
    .name = "raw",
    .extensions = "raw",
    .signatures = "524157",
    .probe = probe,
    .decode = decode,
    .encode = encode,
    .faster_devices = WEIR_GPU,
    .device_decode = device_decode,
    .device_encode = device_encode,
    .decode_kernels = raw_cl,
    .encode_kernels = raw_cl,
};

WEIR_PLUGIN(.codecs = WEIR_CODECS(&raw));
