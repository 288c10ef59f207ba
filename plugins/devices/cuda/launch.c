/* Launching kernels. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cuda.h"

enum {
    MOST_PARAMETERS = 128,
    MOST_GROUPS = 65535,   /* along dimensions 1 and 2 */
    LOCAL_ALIGNMENT = 128, /* that of the largest vector */
};

typedef struct kernel {
    struct kernel *next;
    cu_function function;
    bool described; /* whether the driver has told of its parameters */
    size_t parameter_count, sizes[MOST_PARAMETERS];
    char name[];
} kernel;

typedef struct arguments {
    void *values[MOST_PARAMETERS];
    cu_address addresses[MOST_PARAMETERS];
    size_t local_bytes;
} arguments;

static void describe(const weir_context *context, kernel *kernel)
{
    if (!context->api->cuFuncGetParamInfo)
        return;
    size_t count = 0, offset;
    cu_result code = CU_SUCCESS;
    while (count < MOST_PARAMETERS &&
           (code = CUDA_CALL(context, cuFuncGetParamInfo, kernel->function, count, &offset,
                             &kernel->sizes[count])) == CU_SUCCESS)
        count++;
    kernel->parameter_count = count;
    kernel->described = code == CU_INVALID_VALUE;
}

static const kernel *find_kernel(weir_program *program, const char *name, weir_error *error)
{
    for (const kernel *known = program->kernels; known; known = known->next)
        if (strcmp(known->name, name) == 0)
            return known;
    cu_function function;
    if (CUDA_CHECKED(program->context, error, cuModuleGetFunction, &function, program->module,
                     name) != WEIR_OK)
        return NULL;
    size_t name_size = strlen(name) + 1;
    kernel *added = calloc(1, sizeof *added + name_size);
    if (!added) {
        weir_no_memory(error);
        return NULL;
    }
    memcpy(added->name, name, name_size);
    added->function = function;
    describe(program->context, added);
    added->next = program->kernels;
    return program->kernels = added;
}

void cuda_release_kernels(weir_program *program)
{
    while (program->kernels) {
        kernel *first = program->kernels;
        program->kernels = first->next;
        free(first);
    }
}

/* Local memory is given as an offset, which the kernel turns into an address as it starts. */
static bool bind_one(arguments *bound, size_t index, const weir_arg *arg)
{
    bound->values[index] = &bound->addresses[index];
    switch (arg->kind) {
    case WEIR_ARG_VALUE:
        bound->values[index] = (void *)arg->value;
        return true;
    case WEIR_ARG_MEMORY:
        bound->addresses[index] = arg->value ? ((const weir_memory *)arg->value)->address : 0;
        return true;
    case WEIR_ARG_LOCAL:
        bound->local_bytes += -bound->local_bytes % LOCAL_ALIGNMENT;
        bound->addresses[index] = bound->local_bytes;
        bound->local_bytes += arg->size < UINT_MAX ? arg->size : UINT_MAX;
        return true;
    }
    return false;
}

/* CUDA reads as many bytes as the kernel wants, whatever it is given. */
static weir_status bind(arguments *bound, const kernel *kernel, const weir_arg *args, size_t count,
                        weir_error *error)
{
    if (count > MOST_PARAMETERS)
        return weir_fail(error, WEIR_FATAL, "it is given over %d parameters", MOST_PARAMETERS);
    if (kernel->described && kernel->parameter_count != count)
        return weir_fail(error, WEIR_FATAL, "it has %zu parameters but is given %zu",
                         kernel->parameter_count, count);
    for (size_t i = 0; i < count; i++) {
        size_t size = args[i].kind == WEIR_ARG_VALUE ? args[i].size : sizeof(cu_address);
        if (!bind_one(bound, i, &args[i]))
            return weir_fail(error, WEIR_FATAL, "parameter %zu: its kind is unknown", i + 1);
        if (kernel->described && kernel->sizes[i] != size)
            return weir_fail(error, WEIR_FATAL, "parameter %zu: it has %zu bytes but is given %zu",
                             i + 1, kernel->sizes[i], size);
    }
    return WEIR_OK;
}

static weir_status check_limits(const weir_device_info *info, const weir_grid *grid,
                                size_t local_bytes, weir_error *error)
{
    if (local_bytes > info->local_memory)
        return weir_fail(error, WEIR_FATAL, "%zu bytes of local memory are too many", local_bytes);
    for (size_t i = 0; i < 3; i++)
        if (grid->groups[i] > INT_MAX || grid->group_size[i] > info->max_group_size)
            return weir_fail(error, WEIR_FATAL,
                             "%zu groups of %zu along dimension %zu are too many", grid->groups[i],
                             grid->group_size[i], i);
    return WEIR_OK;
}

static weir_status enqueue(weir_queue *queue, cu_function function, const weir_grid *grid,
                           arguments *bound, weir_error *error)
{
    const size_t *groups = grid->groups, *size = grid->group_size;
    return CUDA_CHECKED(queue->context, error, cuLaunchKernel, function, (unsigned)groups[0],
                        (unsigned)groups[1], (unsigned)groups[2], (unsigned)size[0],
                        (unsigned)size[1], (unsigned)size[2], (unsigned)bound->local_bytes,
                        queue->stream, bound->values, NULL);
}

/* `place` is the address of weir_slice in prelude/work_items.cuh. */
static weir_status enqueue_slice(weir_queue *queue, cu_function function, cu_address place,
                                 const weir_grid *grid, const size_t *first, arguments *bound,
                                 weir_error *error)
{
    struct {
        uint32_t before[3], others[3];
    } slice = {0};
    weir_grid part = *grid;
    for (size_t i = 1; i < 3; i++) {
        size_t left = grid->groups[i] - first[i];
        part.groups[i] = left < MOST_GROUPS ? left : MOST_GROUPS;
        slice.before[i] = (uint32_t)first[i];
        slice.others[i] = (uint32_t)(grid->groups[i] - part.groups[i]);
    }
    weir_status status = CUDA_CHECKED(queue->context, error, cuMemcpyHtoDAsync, place, &slice,
                                      sizeof slice, queue->stream);
    if (status == WEIR_OK)
        status = enqueue(queue, function, &part, bound, error);
    return status == WEIR_OK ? cuda_wait(queue, error) : status;
}

/* A constant tells the kernel which slice it has. That must not reach the launches of other queues,
 * so this one loads the program again for itself. */
static weir_status run_in_slices(weir_queue *queue, const weir_program *program, const char *name,
                                 const weir_grid *grid, arguments *bound, weir_error *error)
{
    const weir_context *context = queue->context;
    cu_module module;
    cu_function function = NULL;
    cu_address place = 0;
    if (CUDA_CHECKED(context, error, cuModuleLoadData, &module, program->image) != WEIR_OK)
        return WEIR_FATAL;
    weir_status status = CUDA_CHECKED(context, error, cuModuleGetFunction, &function, module, name);
    if (status == WEIR_OK)
        status =
            CUDA_CHECKED(context, error, cuModuleGetGlobal, &place, NULL, module, "weir_slice");
    for (size_t z = 0; z < grid->groups[2] && status == WEIR_OK; z += MOST_GROUPS)
        for (size_t y = 0; y < grid->groups[1] && status == WEIR_OK; y += MOST_GROUPS)
            status = enqueue_slice(queue, function, place, grid, (size_t[]){0, y, z}, bound, error);
    CUDA_CALL(context, cuModuleUnload, module);
    return status;
}

weir_status cuda_launch(weir_queue *queue, weir_program *program, const char *name,
                        const weir_grid *grid, const weir_arg *args, size_t count,
                        weir_event **event, weir_error *error)
{
    pthread_mutex_lock(&program->lock);
    const kernel *kernel = find_kernel(program, name, error);
    pthread_mutex_unlock(&program->lock);
    arguments bound;
    bound.local_bytes = 0;
    weir_status status = kernel ? bind(&bound, kernel, args, count, error) : WEIR_FATAL;
    if (status == WEIR_OK)
        status = check_limits(queue->context->info, grid, bound.local_bytes, error);
    if (status == WEIR_OK)
        status = cuda_begin_command(queue, event, error);
    if (status == WEIR_OK)
        status = grid->groups[1] <= MOST_GROUPS && grid->groups[2] <= MOST_GROUPS
                     ? enqueue(queue, kernel->function, grid, &bound, error)
                     : run_in_slices(queue, program, name, grid, &bound, error);
    status = cuda_end_command(queue, status, event, error);
    return status == WEIR_OK ? WEIR_OK : weir_error_prefix(error, "kernel %s: ", name);
}
