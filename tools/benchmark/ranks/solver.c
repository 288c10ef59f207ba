/* solver.ini by hand, for .npy vectors of one length: a multiple of 8, from 1,024 to 32,767. A
 * batch is whole files end to end, in which each solution takes the place of its right-hand side.
 */
#include "relay.h"

#include "ranks_solver.cl.h"

enum {
    HEAD = 128, /* bytes of a file before its numbers */
    BATCH = 16,
    VECTORS = 5,
    MARGIN = 8,       /* zeros beside each vector */
    GROUP_SIZE = 128, /* this and the next are for a GPU */
    ROWS_TO_A_GROUP = 1024,
    ROUND = 24, /* iterations between two looks at the states */
};

/* As in the kernels. */
typedef struct state {
    double first_squares, squares, step, memory;
    uint32_t iterations, is_solved;
} state;

typedef struct solver {
    size_t file_size;
    cl_uint rows;
    array states;
    cl_kernel solve, multiply, update, finish; /* on a GPU the first only begins */
} solver;

const char kernels[] = ranks_solver_cl;
const int files_to_a_batch = BATCH;

size_t room_for(const unsigned char *file, size_t size)
{
    (void)file;
    return BATCH * size;
}

static cl_kernel make_kernel(const lane *lane, const char *name, const cl_mem *buffers)
{
    const solver *self = lane->own;
    cl_kernel kernel = new_kernel(&lane->device, name, buffers);
    check(clSetKernelArg(kernel, 4, sizeof self->rows, &self->rows));
    return kernel;
}

void open_lane(lane *lane, size_t room)
{
    const device *device = &lane->device;
    solver *self = lane->own = calloc(1, sizeof *self);
    if (!self)
        die("out of memory");
    self->file_size = room / BATCH;
    self->rows = (cl_uint)((self->file_size - HEAD) / sizeof(double));
    self->states = new_array(device, sizeof(state) * 2 * BATCH, true);
    size_t scratch = sizeof(double) * BATCH * (MARGIN + VECTORS * (self->rows + MARGIN));
    cl_mem buffers[] = {new_array(device, scratch, false).memory, self->states.memory,
                        new_array(device, sizeof(cl_double2) * BATCH * GROUP_SIZE, false).memory,
                        NULL};
    self->solve = make_kernel(lane, "solve", buffers);
    if (device->is_cpu)
        return;
    self->multiply = make_kernel(lane, "multiply", buffers);
    self->update = make_kernel(lane, "update", buffers);
    self->finish = make_kernel(lane, "finish", buffers);
}

static void enqueue(const lane *lane, cl_kernel kernel, const array *batch, size_t count,
                    cl_uint turn)
{
    const solver *self = lane->own;
    size_t group[] = {lane->device.is_cpu ? 1 : GROUP_SIZE, 1};
    size_t all[] = {lane->device.is_cpu ? 1 : (self->rows / ROWS_TO_A_GROUP + 1) * group[0], count};
    check(clSetKernelArg(kernel, 3, sizeof(cl_mem), &batch->memory));
    check(clSetKernelArg(kernel, 5, sizeof turn, &turn));
    check(clEnqueueNDRangeKernel(lane->device.queue, kernel, 2, NULL, all, group, 0, NULL, NULL));
}

static void iterate(const lane *lane, const array *batch, size_t count)
{
    const solver *self = lane->own;
    const state *states = self->states.host;
    for (size_t solved = 0, turn = 0; solved < count;) {
        for (size_t end = turn + ROUND; turn < end; turn++) {
            enqueue(lane, self->multiply, batch, count, (cl_uint)turn);
            enqueue(lane, self->update, batch, count, (cl_uint)turn);
        }
        download(&lane->device, self->states);
        while (solved < count && states[2 * solved + turn % 2].is_solved)
            solved++;
        if (turn > self->rows)
            die("no convergence");
    }
    enqueue(lane, self->finish, batch, count, 0);
}

size_t second_half(lane *lane, array *batch, size_t bytes)
{
    const solver *self = lane->own;
    array used = {batch->host, batch->memory, bytes};
    upload(&lane->device, used);
    enqueue(lane, self->solve, batch, bytes / self->file_size, 0);
    if (!lane->device.is_cpu)
        iterate(lane, batch, bytes / self->file_size);
    download(&lane->device, used);
    return bytes;
}

size_t first_half(lane *lane, array *batch, char *const *names, int count)
{
    const solver *self = lane->own;
    for (int i = 0; i < count; i++)
        if (load(names[i], (char *)batch->host + i * self->file_size, self->file_size) !=
            self->file_size)
            die("the vectors differ in length");
    return second_half(lane, batch, (size_t)count * self->file_size);
}
