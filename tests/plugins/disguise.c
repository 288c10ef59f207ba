/* A driver that offers one real OpenCL device in several disguises, so that every kind of device
 * can be tested on any machine. WEIR_TEST_OPENCL is the path of the real plugin, and
 * WEIR_TEST_DEVICE the index of the device. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include <weir/work.h>

enum {
    AS_GPU,
    AS_PEER,
    AS_CPU,
    AS_SMALL,
    AS_FIXED,
    AS_FAULTY,
    DISGUISES
};

static weir_driver disguise;
static const weir_driver *real;
static weir_device_info infos[DISGUISES];
static weir_context *shared_context; /* so that peers can copy */
static atomic_int launches_left = -1;

static size_t real_index(void)
{
    const char *index = getenv("WEIR_TEST_DEVICE");
    return index ? strtoul(index, NULL, 10) : 0;
}

static weir_status start(weir_platform **platform, weir_error *error)
{
    static const char *const names[] = {"as-gpu",   "as-peer",  "as-cpu",
                                        "as-small", "as-fixed", "as-faulty"};
    weir_status status = real->start(platform, error);
    if (status != WEIR_OK)
        return status;
    for (size_t i = 0; i < DISGUISES; i++) {
        infos[i] = *real->describe(*platform, real_index());
        infos[i].name = names[i];
        memset(infos[i].uuid, i == AS_GPU ? 'A' : 0, sizeof infos[i].uuid); /* see libcuda.c */
        infos[i].compute_units = 1000; /* outranks any real device */
        infos[i].type = i <= AS_PEER ? WEIR_GPU : i == AS_FIXED ? WEIR_ACCELERATOR : WEIR_CPU;
        infos[i].zero_copy = infos[i].type == WEIR_CPU;
    }
    infos[AS_PEER].extensions = "other test_special";
    infos[AS_SMALL].max_buffer = 8192;
    infos[AS_FIXED].compiles = false;
    return WEIR_OK;
}

static void stop(weir_platform *platform)
{
    if (shared_context)
        real->close(shared_context);
    real->stop(platform);
}

static const weir_device_info *describe(weir_platform *platform, size_t index)
{
    (void)platform;
    return index < DISGUISES ? &infos[index] : NULL;
}

static weir_status open_shared(weir_platform *platform, size_t index, weir_context **context,
                               weir_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    weir_status status =
        shared_context ? WEIR_OK : real->open(platform, real_index(), &shared_context, error);
    *context = shared_context;
    pthread_mutex_unlock(&lock);
    launches_left = index == AS_FAULTY ? 2 : launches_left;
    return status;
}

static void close_shared(weir_context *context)
{
    (void)context;
}

/* The faulty device asks the real one for a work-group that nothing can run. */
static weir_status launch(weir_queue *queue, weir_program *program, const char *kernel,
                          const weir_grid *grid, const weir_arg *args, size_t count,
                          weir_event **event, weir_error *error)
{
    weir_grid impossible = {.groups = {1, 1, 1}, .group_size = {256, 256, 64}};
    int left = launches_left;
    while (left > 0 && !atomic_compare_exchange_weak(&launches_left, &left, left - 1))
        continue;
    bool broken = left == 0;
    return real->launch(queue, program, kernel, broken ? &impossible : grid, args, count, event,
                        error);
}

static weir_status copy_from_peer(weir_queue *queue, weir_memory *to, weir_memory *from,
                                  size_t bytes, weir_event **event, weir_error *error)
{
    (void)event;
    cl_int code = clEnqueueCopyBuffer(
        real->native(WEIR_HANDLE_QUEUE, queue), real->native(WEIR_HANDLE_MEMORY, from),
        real->native(WEIR_HANDLE_MEMORY, to), 0, 0, bytes, 0, NULL, NULL);
    return code == CL_SUCCESS ? WEIR_OK : weir_fail(error, WEIR_FATAL, "the peer copy failed");
}

/* For 8-bit RGB, through native handles and with no kernel. */
static weir_status own_negative(weir_work *work)
{
    cl_command_queue queue = weir_work_native(work, WEIR_HANDLE_QUEUE, NULL);
    cl_mem in = weir_work_native(work, WEIR_HANDLE_MEMORY, weir_work_memory(work, 0));
    cl_mem out = weir_work_native(work, WEIR_HANDLE_MEMORY, weir_work_memory(work, WEIR_OUTPUT));
    cl_int code = CL_SUCCESS;
    for (size_t i = 0; i < weir_work_count(work); i++) {
        const weir_frame *from = weir_work_frame(work, i, 0);
        uint8_t *bytes = malloc(from->length);
        code |= clEnqueueReadBuffer(queue, in, CL_TRUE, from->offset, from->length, bytes, 0, NULL,
                                    NULL);
        for (size_t b = 0; b < from->length; b++)
            bytes[b] ^= 255;
        code |=
            clEnqueueWriteBuffer(queue, out, CL_TRUE, weir_work_frame(work, i, WEIR_OUTPUT)->offset,
                                 from->length, bytes, 0, NULL, NULL);
        free(bytes);
    }
    return code == CL_SUCCESS ? WEIR_OK
                              : weir_fail(weir_work_error(work), WEIR_FATAL, "no transfer");
}

static weir_enqueue implements(weir_platform *platform, size_t index, const char *name)
{
    (void)platform;
    return index == AS_FIXED && strcmp(name, "negative") == 0 ? own_negative : NULL;
}

__attribute__((constructor)) static void put_on_disguise(void)
{
    const weir_plugin *plugin =
        dlsym(dlopen(getenv("WEIR_TEST_OPENCL"), RTLD_NOW), "weir_plugin_entry");
    real = plugin->drivers[0];
    disguise = *real;
    disguise.name = "disguise";
    disguise.start = start;
    disguise.stop = stop;
    disguise.describe = describe;
    disguise.open = open_shared;
    disguise.close = close_shared;
    disguise.launch = launch;
    disguise.copy_from_peer = copy_from_peer;
    disguise.implements = implements;
}

WEIR_PLUGIN(.drivers = WEIR_DRIVERS(&disguise));
