/* Launching kernels. After a failure these do nothing, and the loop's end tells of it. */
#include <math.h>
#include <stdlib.h>

#include "inside.h"

/* The first two are also in the kernels. */
enum {
    GROUP = 64,
    TILE = 64,
    MOST_GROUPS = 65535, /* along dimension 1 */
    MOST_ARGUMENTS = 256,
};

typedef struct scratch {
    weir_memory *memory;
    void *shared;
    size_t bytes;
} scratch;

static offload_device *const device = &offload_the_device;

static size_t groups_for(long items, size_t size)
{
    return ((size_t)items + size - 1) / size;
}

static weir_grid grid_of(long rows, long columns)
{
    size_t width = columns > GROUP / 2 || rows == 1 ? GROUP : columns > 4 ? 16 : 4;
    size_t down = groups_for(rows, GROUP / width), layers = groups_for((long)down, MOST_GROUPS);
    return (weir_grid){
        .groups = {groups_for(columns, width), layers ? groups_for((long)down, layers) : 0, layers},
        .group_size = {width, GROUP / width, 1},
    };
}

/* `extra` comes after the loop's own arguments. */
static void launch(const char *kernel, const weir_grid *grid, const offload_argument *arguments,
                   const weir_arg *extra, size_t extras)
{
    weir_arg args[MOST_ARGUMENTS];
    size_t count = 0;
    for (; arguments && arguments->value; arguments++) {
        const offload_array *array = arguments->value;
        if (!arguments->size)
            args[count++] = (weir_arg){WEIR_ARG_MEMORY, .value = array->memory};
        args[count++] =
            arguments->size
                ? (weir_arg){WEIR_ARG_VALUE, (size_t)arguments->size, arguments->value, 0}
                : (weir_arg){WEIR_ARG_VALUE, sizeof array->shift, &array->shift, 0};
    }
    for (size_t i = 0; i < extras; i++)
        args[count++] = extra[i];
    if (device->has_failed || !grid->groups[0] || !grid->groups[1])
        return;
    offload_went_well(device->opened.driver->launch(device->queue, device->program, kernel, grid,
                                                    args, count, NULL, &device->error));
    /* A queue that is never awaited grows without end. */
    if (++device->launches % 1024 == 0)
        offload_finish();
}

static bool reserve(scratch *room, size_t bytes)
{
    if (bytes > room->bytes && offload_finish()) {
        offload_free(room->memory, room->shared);
        room->memory = offload_allocate(bytes, &room->shared);
        room->bytes = room->memory ? bytes : 0;
        if (!room->memory)
            offload_went_well(weir_no_memory(&device->error));
    }
    return !device->has_failed;
}

void offload_launch(const char *kernel, long rows, long columns, const offload_argument *arguments)
{
    weir_grid grid = grid_of(rows, columns);
    launch(kernel, &grid, arguments, NULL, 0);
}

long offload_reduce(const char *kernel, long rows, long columns, const offload_argument *arguments,
                    int count, const void **results)
{
    static scratch room;
    static void *copy;
    weir_grid grid = grid_of(rows, columns);
    size_t groups = grid.groups[0] * grid.groups[1] * grid.groups[2];
    size_t bytes = groups * (size_t)count * sizeof(long);
    if (!bytes || !reserve(&room, bytes))
        return 0;
    free(copy);
    copy = room.shared ? NULL : malloc(bytes);
    void *to = room.shared ? room.shared : copy;
    if (!to)
        offload_went_well(weir_no_memory(&device->error));
    launch(kernel, &grid, arguments, &(weir_arg){WEIR_ARG_MEMORY, .value = room.memory}, 1);
    if (device->has_failed ||
        !offload_went_well(device->opened.driver->download(device->queue, to, room.memory, 0, bytes,
                                                           NULL, &device->error)) ||
        !offload_finish())
        return 0;
    *results = to;
    return (long)groups;
}

void offload_multiply(const char *kernel, long rows, long columns,
                      const offload_argument *arguments)
{
    size_t side = device->opened.info->type == WEIR_CPU ? 1 : TILE / 4;
    size_t tiles = groups_for(rows, TILE) * groups_for(columns, TILE);
    launch(kernel, &(weir_grid){.groups = {tiles, 1, 1}, .group_size = {side * side, 1, 1}},
           arguments, NULL, 0);
}

/* Programs often spell pi with fewer digits than a double has, which is then another transform. */
int offload_is_fourier(long length, double angle)
{
    return length > 1 && !(length & (length - 1)) &&
           fabs(fabs(angle) * (double)length / (2 * M_PI) - 1) < 1e-14;
}

void offload_transform(const char *before, const char *after, long length, long outputs, int count,
                       double angle, const offload_argument *arguments)
{
    static scratch rooms[2];
    size_t bytes = (size_t)length * (size_t)count * 2 * sizeof(double);
    if (!reserve(&rooms[0], bytes) || !reserve(&rooms[1], bytes))
        return;
    weir_arg from = {WEIR_ARG_MEMORY, .value = rooms[0].memory};
    weir_arg to = {WEIR_ARG_MEMORY, .value = rooms[1].memory};
    weir_grid grid = grid_of(1, length);
    launch(before, &grid, arguments, &from, 1);
    grid = grid_of(count, length / 2);
    for (long done = 1, rows = count; done < length; done *= 2) {
        weir_arg args[] = {from,
                           to,
                           {WEIR_ARG_VALUE, sizeof rows, &rows, 0},
                           {WEIR_ARG_VALUE, sizeof length, &length, 0},
                           {WEIR_ARG_VALUE, sizeof done, &done, 0},
                           {WEIR_ARG_VALUE, sizeof angle, &angle, 0}};
        launch("offload_butterflies", &grid, NULL, args, sizeof args / sizeof *args);
        from = args[1];
        to = args[0];
    }
    grid = grid_of(1, outputs);
    launch(after, &grid, arguments, &from, 1);
}
