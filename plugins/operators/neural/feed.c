/* From pictures to tensors. */
#include <math.h>

#include "neural.h"

typedef struct axes {
    axis across, down;
} axes;

/* As torchvision and Transformers have it: the picture is resized to whole pixels so that it covers
 * the tensor's size over `crop`, and the middle is cut out on those pixels. */
static axes find_axes(const preparation *self, const weir_shape *input)
{
    double reduction = input->reduction ? input->reduction : 1;
    double width = input->reduction ? input->original_width : input->width;
    double height = input->reduction ? input->original_height : input->height;
    double wanted_width = self->recipe.to.width, wanted_height = self->recipe.to.height;
    double resized_width = wanted_width, resized_height = wanted_height;
    if (self->crop) {
        double least_width = floor(wanted_width / self->crop + 1e-6),
               least_height = floor(wanted_height / self->crop + 1e-6);
        resized_width =
            fmax(least_width, self->stretches ? 0 : floor(least_height * width / height));
        resized_height =
            fmax(least_height, self->stretches ? 0 : floor(least_width * height / width));
    }
    double across = width / resized_width, down = height / resized_height;
    double left = input->original_left + floor((resized_width - wanted_width) / 2) * across;
    double top = input->original_top + floor((resized_height - wanted_height) / 2) * down;
    return (axes){{self->filter, (int32_t)input->width, left / reduction, across / reduction},
                  {self->filter, (int32_t)input->height, top / reduction, down / reduction}};
}

void feed_needs(const preparation *self, const weir_shape *input, uint32_t *width, uint32_t *height)
{
    if (!self->recipe.to.width || self->filter == NEAREST)
        return;
    axes axes = find_axes(self, input);
    *width = (uint32_t)fmin(*width, round(*width / axes.across.step));
    *height = (uint32_t)fmin(*height, round(*height / axes.down.step));
}

static bool place_picture(const preparation *self, const weir_shape *input, table *table,
                          placing *placed)
{
    axes axes = find_axes(self, input);
    span columns = {0, (int32_t)self->recipe.to.width}, rows = {0, (int32_t)self->recipe.to.height};
    span needed = axis_inputs(&axes.down, rows);
    *placed = (placing){(uint32_t)table->count, 0, (uint32_t)needed.first,
                        (uint32_t)(needed.end - needed.first), 0};
    if (!axis_tabulate(&axes.across, columns, 1, table))
        return false;
    placed->down = (uint32_t)table->count;
    return axis_tabulate(&axes.down, rows, 1, table);
}

static weir_status narrow(weir_work *work, const preparation *self, placing *placings, table *table,
                          feed *feed)
{
    size_t count = weir_work_count(work), blocks = howmany(self->recipe.to.width, 4), most = 0,
           total = 0;
    for (size_t i = 0; i < count; i++) {
        const weir_shape *shape = weir_work_shape(work, i, 0);
        if (weir_work_frame(work, i, 0)->length <
            weir_shape_size(weir_item_shape(weir_work_input(work, i, 0))))
            return weir_fail(weir_work_error(work), WEIR_FAILED,
                             "it is too large for the device; resize it first");
        if (i && !memcmp(shape, weir_work_shape(work, i - 1, 0), sizeof *shape))
            placings[i] = placings[i - 1];
        else if (!place_picture(self, shape, table, &placings[i]))
            return weir_no_memory(weir_work_error(work));
        placings[i].scratch = total;
        total += 3 * blocks * placings[i].rows;
        most = MAX(most, blocks * placings[i].rows);
    }
    *feed = (struct feed){
        {WEIR_MEMORY_ARG(weir_work_upload(work, placings, count * sizeof *placings)),
         WEIR_MEMORY_ARG(weir_work_upload(work, table->entries, table->count * sizeof(entry))),
         WEIR_MEMORY_ARG(weir_work_scratch(work, total * 4 * sizeof(float))),
         STRUCT_ARG(self->recipe)},
        (size_t)self->recipe.to.width * self->recipe.to.height};
    weir_grid grid = grid_for(most, count);
    return weir_work_launch(work, "narrow_rows", &grid, feed->args, COUNT(feed->args));
}

weir_status feed_begin(weir_work *work, const preparation *self, feed *feed)
{
    table table = {0};
    placing *placings = calloc(weir_work_count(work), sizeof *placings);
    weir_status status = placings ? narrow(work, self, placings, &table, feed)
                                  : weir_no_memory(weir_work_error(work));
    free(placings);
    free(table.entries);
    return status;
}

weir_status feed_into(weir_work *work, const feed *feed, weir_memory *arena, port where,
                      size_t places)
{
    const weir_arg *args = feed->args;
    weir_grid grid = grid_for(feed->pixels, places);
    return weir_work_launch(
        work, "make_tensor", &grid,
        WEIR_ARGS(args[0], args[1], args[2], args[3], WEIR_MEMORY_ARG(arena), STRUCT_ARG(where)));
}
