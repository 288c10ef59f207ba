/* The kernel behind resize and random_crop, which shows a part of a picture at some size. */
#ifndef RESIZE_RESAMPLE_H
#define RESIZE_RESAMPLE_H

#include <weir/operator.h>

#include "../common/axis.h"

typedef struct fitting {
    uint32_t width, height;
    axis across, down;
} fitting;

typedef fitting fitter(const weir_stage *stage, const weir_item *item, const weir_shape *input);

/* The stage's state. */
typedef struct resampler {
    fitter *fit;
} resampler;

typedef struct extent {
    double width, height;
} extent;

/* Sizes go by the original picture, also where it was decoded at a reduced one. */
static inline extent original_extent(const weir_shape *input)
{
    return input->reduction ? (extent){input->original_width, input->original_height}
                            : (extent){input->width, input->height};
}

/* Of an output of that `size`, whose corner lies at `left` and `top` of the original, and each of
 * whose pixels covers `pixel` of it. */
fitting resample_fitting(const weir_stage *stage, const weir_shape *input, extent size, double left,
                         double top, extent pixel);

weir_status resample_prepare(weir_stage *stage, fitter *fitter, weir_error *error);
weir_status resample_shape(const weir_stage *stage, const weir_item *item, const weir_shape *inputs,
                           weir_shape *output, weir_error *error);
void resample_halo(const weir_stage *stage, const weir_query *query, weir_region *region);
void resample_needs(const weir_stage *stage, const weir_query *query, uint32_t *width,
                    uint32_t *height);
void resample_reads(const weir_stage *stage, const weir_query *query, weir_region *region);
extern const weir_form resample_forms[];

#define RESAMPLE_MAP \
    { \
        .forms = WEIR_FORMS(resample_forms), .shape = resample_shape, .halo = resample_halo, \
        .needs = resample_needs, .reads = resample_reads \
    }

#endif
