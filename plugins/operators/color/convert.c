/* Other channels, or another sample type. */
#include <weir/operator.h>

#include "convert.cl.h"
#include "luma.cl.h"

/* After the first choice, each list goes round in the order of the channel counts or of
 * weir_sample. */
static const weir_param params[] = {
    {"channels", WEIR_CHOICE, "By name or by count",
     .choices = "same,gray,gray-alpha,rgb,rgba,1,2,3,4,grey,grey-alpha"},
    {"sample", WEIR_CHOICE, "By name or by bits",
     .choices = "same,u8,u16,float,8,16,32,uint8,uint16,float32,uchar,ushort,f32"},
    {0},
};

static void format(const weir_stage *stage, weir_shape *shape)
{
    int64_t channels = weir_key_int(stage, "channels"), sample = weir_key_int(stage, "sample");
    if (channels)
        shape->channels = (uint32_t)(channels - 1) % 4 + 1;
    if (sample)
        shape->sample = (weir_sample)((sample - 1) % 3);
}

const weir_operator weir_convert = {
    .size = sizeof(weir_operator),
    .name = "convert",
    .help = "Change the channels or the sample type\n"
            "Samples are scaled so that white stays white, and rounded to the nearest level: 8 to "
            "16 bits multiplies by 257, and a trip through float and back is exact. Only a float "
            "outside 0 to 1 is ever clipped. Colour becomes gray as in `grayscale`. An added alpha "
            "is opaque. Dropping alpha bares whatever colours it hid; `flatten` puts a background "
            "there instead.",
    .params = WEIR_PARAMS(params),
    .pointwise = {.source = luma_cl convert_cl,
                  .writes_alpha = true,
                  .format = format,
                  .any_lanes = true},
};
