/* The kernel behind crop, pad and flip, which shifts and reverses rows and fills what is left. */
#ifndef GEOMETRY_MOVE_H
#define GEOMETRY_MOVE_H

#include <weir/operator.h>

typedef enum fill {
    FILL_NOTHING, /* the output lies within the input */
    FILL_COLOR,
    FILL_EDGE,
    FILL_MIRROR,
} fill;

typedef struct point {
    int32_t x, y;
} point;

/* What the stage's state begins with. */
typedef struct motion {
    /* Where the output's top left lies in the input. Without it, they coincide. */
    point (*corner)(const weir_stage *stage, const weir_shape *input);
    fill fill;
    bool reverse_x, reverse_y;
    /* Whether an item is reversed. Without it, all are. */
    bool (*reverses)(const weir_stage *stage, const weir_item *item);
} motion;

weir_status move_prepare(weir_stage *stage, motion motion, weir_error *error);
weir_status move_enqueue(weir_work *work);
void move_halo(const weir_stage *stage, const weir_query *query, weir_region *region);

extern const weir_form move_forms[];

#endif
