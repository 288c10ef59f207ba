/* Where a smaller rectangle goes in a larger one. */
#ifndef OPERATORS_GRAVITY_H
#define OPERATORS_GRAVITY_H

#include <weir/stage.h>

#define GRAVITIES "northwest,north,northeast,west,center,east,southwest,south,southeast"

/* The share of `spare` pixels that lies to the left, or above, for a choice among GRAVITIES. */
static inline int64_t gravity_left(int64_t gravity, int64_t spare)
{
    return spare * (gravity % 3) / 2;
}

static inline int64_t gravity_top(int64_t gravity, int64_t spare)
{
    return spare * (gravity / 3) / 2;
}

/* The rest is for a stage with the keys gravity, x and y. Those count from the top left unless a
 * gravity is given, and then away from its edges. */
static inline int64_t gravity_for_offsets(const weir_stage *stage)
{
    bool offset = weir_key_given(stage, "x") || weir_key_given(stage, "y");
    return offset && !weir_key_given(stage, "gravity") ? 0 : weir_key_int(stage, "gravity");
}

static inline int64_t gravity_x(const weir_stage *stage, int64_t gravity, int64_t spare)
{
    return gravity_left(gravity, spare) + (gravity % 3 == 2 ? -1 : 1) * weir_key_int(stage, "x");
}

static inline int64_t gravity_y(const weir_stage *stage, int64_t gravity, int64_t spare)
{
    return gravity_top(gravity, spare) + (gravity / 3 == 2 ? -1 : 1) * weir_key_int(stage, "y");
}

#endif
