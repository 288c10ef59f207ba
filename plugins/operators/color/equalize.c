/* Histogram equalisation. The device counts, and the host turns counts into a curve. */
#include <math.h>

#include "../common/halo.h"
#include "../common/tiles.h"
#include "equalize.cl.h"
#include "lookup.cl.h"
#include "tiles.cl.h"

/* A count during the survey, and then how far that level moves. */
typedef union level {
    uint32_t count;
    float shift;
} level;

typedef struct notes {
    weir_memory *counts; /* while a survey's kernel is under way */
    bool has_shifts;
    level levels[];
} notes;

static size_t level_count(const weir_work *work)
{
    return weir_work_shape(work, 0, 0)->sample == WEIR_U8 ? 256 : 65536;
}

static notes *notes_of(weir_work *work, size_t item)
{
    return weir_work_notes(work, item, sizeof(notes) + level_count(work) * sizeof(level));
}

/* Returns the device's copy of the levels. */
static weir_memory *launch(weir_work *work, const char *kernel, size_t item, const level *levels)
{
    weir_memory *table = weir_work_upload(work, levels, level_count(work) * sizeof *levels);
    weir_grid grid = tiles_for(work, item, 1);
    weir_work_launch(work, kernel, &grid,
                     WEIR_ARGS(WEIR_VALUE_ARG(uint32_t, item), WEIR_MEMORY_ARG(table)));
    return table;
}

/* Each strip adds to the counts of those before it. */
static weir_status survey(weir_work *work)
{
    notes *own;
    for (size_t i = 0; i < weir_work_count(work) && (own = notes_of(work, i)); i++)
        own->counts = launch(work, "count", i, own->levels);
    for (size_t i = 0; i < weir_work_count(work) && (own = notes_of(work, i)); i++)
        weir_work_read(work, own->counts, 0, own->levels, level_count(work) * sizeof(level));
    return WEIR_OK;
}

static void find_shifts(level *levels, size_t count, double unit)
{
    size_t darkest = 0;
    uint64_t lighter = 0, passed = 0;
    while (darkest < count && !levels[darkest].count)
        darkest++;
    for (size_t i = darkest + 1; i < count; i++)
        lighter += levels[i].count;
    for (size_t i = 0; i < count; i++) {
        passed += i > darkest ? levels[i].count : 0;
        double from = (double)i;
        double to = lighter ? rint((double)(passed * (count - 1)) / (double)lighter) : from;
        levels[i].shift = (float)((to - from) * unit);
    }
}

static weir_status enqueue(weir_work *work)
{
    double unit = weir_work_shape(work, 0, 0)->sample == WEIR_F32 ? 1.0 / 65535 : 1;
    notes *own;
    for (size_t i = 0; i < weir_work_count(work) && (own = notes_of(work, i)); i++) {
        if (!own->has_shifts)
            find_shifts(own->levels, level_count(work), unit);
        own->has_shifts = true;
        launch(work, "shift", i, own->levels);
    }
    return WEIR_OK;
}

static weir_status shape(const weir_stage *stage, const weir_item *item, const weir_shape *inputs,
                         weir_shape *output, weir_error *error)
{
    (void)item, (void)output;
    if ((uint64_t)inputs->width * inputs->height > UINT32_MAX)
        return weir_fail(error, WEIR_FAILED, "[%s] counts at most 4,294,967,295 pixels",
                         weir_stage_name(stage));
    return WEIR_OK;
}

static const weir_form forms[] = {
    {lookup_cl tiles_cl equalize_cl, enqueue, .fuses_load = true, .fuses_store = true,
     .survey = survey},
    {0},
};

const weir_operator weir_equalize = {
    .size = sizeof(weir_operator),
    .name = "equalize",
    .help = "Spread the tones evenly from black to white\n"
            "A level goes to (n - d) / (all - d) of white, as in OpenCV's equalizeHist, where n "
            "pixels are at or below it and d are at the darkest level. "
            "The levels are those of luma: 256 "
            "in 8 bits, and otherwise 65,536. Red, green and blue all move as far as their luma "
            "does, so hues stay. Wholly transparent pixels are not counted, and alpha is left "
            "alone. An image of one level is unchanged.",
    .map = {.forms = WEIR_FORMS(forms), .shape = shape, .halo = no_halo},
};
