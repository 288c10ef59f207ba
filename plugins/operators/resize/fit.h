/* The size that resize's keys ask of a picture, and the part of it that is shown. */
#ifndef RESIZE_FIT_H
#define RESIZE_FIT_H

#include <weir/stage.h>

#include "../common/axis.h"

#define FITS "inside,cover,stretch"

typedef struct fitting {
    uint32_t width, height;
    axis across, down;
} fitting;

weir_status fit_check_keys(const weir_stage *stage, weir_error *error);
/* The size goes by the original picture, also where it was decoded at a reduced one. */
fitting fit(const weir_stage *stage, const weir_shape *input);

#endif
