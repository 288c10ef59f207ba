/* The host's side of the kernel behind crop, pad and flip. */
#include <stdlib.h>

#include "move.h"
#include "tiles.h"

#include "move.cl.h"

/* A CPU's tile is whole rows, since its stores spill to the right. */
static const tiled_kernel kernel = {"move", move_cl, .cpu = {WEIR_MAX_SIDE, 32}, .gpu = {2048, 4}};

const weir_form move_forms[] = {
    {.source = move_cl, .enqueue = move_enqueue, .fuses_load = true, .fuses_store = true},
    {0},
};

weir_status move_prepare(weir_stage *stage, motion motion, weir_error *error)
{
    *(struct motion *)weir_stage_state(stage) = motion;
    bool added = weir_stage_add_source(
        stage,
        "#define FILL %d\n#define REVERSE_X %d\n#define REVERSE_Y %d\n#define BY_CHANCE %d\n",
        motion.fill, motion.reverse_x, motion.reverse_y, motion.reverses != NULL);
    return added && tiles_add_source(stage, &kernel) ? WEIR_OK : weir_no_memory(error);
}

/* What the motion means for one item. */
typedef struct course {
    point corner;
    int32_t reversed;
} course;

static course course_of(const weir_stage *stage, const weir_item *item, const weir_shape *input)
{
    const motion *motion = weir_stage_state(stage);
    return (course){motion->corner ? motion->corner(stage, input) : (point){0, 0},
                    !motion->reverses || motion->reverses(stage, item)};
}

weir_status move_enqueue(weir_work *work)
{
    size_t count = weir_work_count(work);
    course *courses = malloc(count * sizeof *courses);
    if (!courses)
        return weir_no_memory(weir_work_error(work));
    for (size_t i = 0; i < count; i++)
        courses[i] = course_of(weir_work_stage(work), weir_work_input(work, i, 0),
                               weir_work_shape(work, i, 0));
    weir_memory *table = weir_work_upload(work, courses, count * sizeof *courses);
    free(courses);
    return tiles_launch(work, &kernel, WEIR_ARGS(WEIR_MEMORY_ARG(table)));
}

/* From a span of the output along one axis to the span of the input that it needs. */
static void source_span(int32_t *first, int32_t *end, int32_t shift, int32_t size, fill fill,
                        bool reverse)
{
    int32_t least = INT32_MAX, most = INT32_MIN;
    for (int32_t i = *first + shift; i < *end + shift; i++) {
        int32_t at = reverse ? size - 1 - i : i;
        if (fill == FILL_MIRROR) {
            at = (at < 0 ? -1 - at : at) % (2 * size);
            at = at < size ? at : 2 * size - 1 - at;
        }
        least = at < least ? at : least;
        most = at > most ? at : most;
    }
    *first = least;
    *end = most + 1;
}

void move_halo(const weir_stage *stage, const weir_query *query, weir_region *region)
{
    const motion *motion = weir_stage_state(stage);
    course course = course_of(stage, query->item, query->input);
    source_span(&region->left, &region->right, course.corner.x, (int32_t)query->input->width,
                motion->fill, motion->reverse_x && course.reversed);
    source_span(&region->top, &region->bottom, course.corner.y, (int32_t)query->input->height,
                motion->fill, motion->reverse_y && course.reversed);
}
