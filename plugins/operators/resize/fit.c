/* The size that resize's keys ask of a picture, and the part of it that is shown. */
#include <math.h>

#include "../common/gravity.h"
#include "fit.h"

enum {
    INSIDE,
    COVER,
    STRETCH
};

typedef struct extent {
    double width, height;
} extent;

weir_status fit_check_keys(const weir_stage *stage, weir_error *error)
{
    int sides = weir_key_given(stage, "width") + weir_key_given(stage, "height");
    if (weir_key_given(stage, "scale") == (sides > 0))
        return weir_key_error(stage, "scale", error, "needs a width or a height, or else a scale");
    if (weir_key_int(stage, "fit") == COVER && sides < 2)
        return weir_key_error(stage, "fit", error, "needs both a width and a height to cover");
    return WEIR_OK;
}

static extent scaled(extent size, double scale)
{
    return (extent){fmax(round(size.width * scale), 1), fmax(round(size.height * scale), 1)};
}

static extent output_size(const weir_stage *stage, extent original)
{
    bool by_scale = weir_key_given(stage, "scale"), inside = weir_key_int(stage, "fit") == INSIDE;
    double width = weir_key_float(stage, "width"), height = weir_key_float(stage, "height");
    extent size = {width ? width : original.width, height ? height : original.height};
    if (by_scale)
        size = scaled(original, weir_key_float(stage, "scale"));
    else if (inside)
        size = scaled(original, fmin(width ? width / original.width : INFINITY,
                                     height ? height / original.height : INFINITY));
    if (weir_key_given(stage, "enlarge") ? weir_key_bool(stage, "enlarge") : by_scale || !inside)
        return size;
    return (extent){fmin(size.width, original.width), fmin(size.height, original.height)};
}

/* Two pixels to spare make the place that gravity picks a count of halves. */
fitting fit(const weir_stage *stage, const weir_shape *input)
{
    double reduction = input->reduction ? input->reduction : 1;
    extent original = {input->reduction ? input->original_width : input->width,
                       input->reduction ? input->original_height : input->height};
    extent size = output_size(stage, original);
    double across = original.width / size.width, down = original.height / size.height;
    double left = input->original_left, top = input->original_top;
    if (weir_key_int(stage, "fit") == COVER) {
        int64_t gravity = weir_key_int(stage, "gravity");
        across = down = fmin(across, down);
        left += (original.width - size.width * across) * (double)gravity_left(gravity, 2) / 2;
        top += (original.height - size.height * down) * (double)gravity_top(gravity, 2) / 2;
    }
    filter filter = (enum filter)weir_key_int(stage, "filter");
    return (fitting){
        (uint32_t)fmin(size.width, UINT32_MAX),
        (uint32_t)fmin(size.height, UINT32_MAX),
        {filter, (int32_t)input->width, left / reduction, across / reduction},
        {filter, (int32_t)input->height, top / reduction, down / reduction},
    };
}
