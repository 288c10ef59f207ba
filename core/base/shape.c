/* The sizes of payloads. */
#include "base/shape.h"
#include "base/memory.h"

weir_shape weir_image_shape(uint32_t width, uint32_t height, uint32_t channels, weir_sample sample)
{
    return (weir_shape){
        .payload = WEIR_IMAGE,
        .sample = sample,
        .width = width,
        .height = height,
        .channels = channels,
    };
}

weir_shape weir_bytes_shape(uint64_t length)
{
    return (weir_shape){.payload = WEIR_BYTES, .length = length};
}

size_t weir_sample_size(weir_sample sample)
{
    static const size_t sizes[] = {
        [WEIR_U8] = 1,  [WEIR_U16] = 2, [WEIR_F32] = 4, [WEIR_F16] = 2,
        [WEIR_F64] = 8, [WEIR_I32] = 4, [WEIR_I64] = 8,
    };
    return (size_t)sample < LENGTH(sizes) ? sizes[sample] : 0;
}

size_t weir_shape_stride(const weir_shape *shape)
{
    return (size_t)shape->width * shape->channels * weir_sample_size(shape->sample);
}

static bool sound_image(const weir_shape *shape)
{
    return shape->width >= 1 && shape->width <= WEIR_MAX_SIDE && shape->height >= 1 &&
           shape->height <= WEIR_MAX_SIDE && shape->channels >= 1 && shape->channels <= 4 &&
           (unsigned)shape->sample <= WEIR_F32;
}

static uint64_t tensor_size(const weir_shape *shape)
{
    uint64_t size = weir_sample_size(shape->sample);
    if (!size || shape->rank > WEIR_MAX_RANK)
        return UINT64_MAX;
    for (uint32_t i = 0; i < shape->rank; i++)
        if (__builtin_mul_overflow(size, shape->dimensions[i], &size))
            return UINT64_MAX;
    return size;
}

size_t weir_shape_size(const weir_shape *shape)
{
    uint64_t size = UINT64_MAX;
    if (shape->payload == WEIR_NOTHING)
        size = 0;
    else if (shape->payload == WEIR_BYTES || shape->payload == WEIR_TABLE)
        size = shape->length;
    else if (shape->payload == WEIR_IMAGE && sound_image(shape))
        size = (uint64_t)weir_shape_stride(shape) * shape->height;
    else if (shape->payload == WEIR_TENSOR)
        size = tensor_size(shape);
    /* Leaves room to add up a batch of these without overflow. */
    return size > MIN(SIZE_MAX / 2, UINT64_C(1) << 46) ? SIZE_MAX : (size_t)size;
}

const char *payload_name(uint32_t payloads)
{
    static const char *const names[] = {"fields", "bytes", "images", "tensors", "tables"};
    for (size_t i = 0; i < LENGTH(names) && payloads != WEIR_ANY; i++)
        if (payloads & 1U << i)
            return names[i];
    return "anything";
}
