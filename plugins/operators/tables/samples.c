/* Arrays of any sample type. */
#include "samples.h"
#include "../../common/half.h"

weir_shape as_tensor(const weir_shape *shape)
{
    if (shape->payload != WEIR_IMAGE)
        return *shape;
    return (weir_shape){.payload = WEIR_TENSOR,
                        .sample = shape->sample,
                        .rank = shape->channels > 1 ? 3 : 2,
                        .dimensions = {shape->height, shape->width, shape->channels}};
}

bool is_whole(weir_sample sample)
{
    return sample != WEIR_F16 && sample != WEIR_F32 && sample != WEIR_F64;
}

int64_t whole_at(const void *array, weir_sample sample, size_t index)
{
    return sample == WEIR_U8    ? ((const uint8_t *)array)[index]
           : sample == WEIR_U16 ? ((const uint16_t *)array)[index]
           : sample == WEIR_I32 ? ((const int32_t *)array)[index]
                                : ((const int64_t *)array)[index];
}

double real_at(const void *array, weir_sample sample, size_t index)
{
    return sample == WEIR_F64   ? ((const double *)array)[index]
           : sample == WEIR_F32 ? ((const float *)array)[index]
           : sample == WEIR_F16 ? half_to_float(((const uint16_t *)array)[index])
                                : (double)whole_at(array, sample, index);
}
