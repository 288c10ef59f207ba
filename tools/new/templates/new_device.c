/* An accelerator made of host code, to be replaced piece by piece with calls to a real one.
 *
 * It has memory of its own, does each command at once, and has no compiler: it implements
 * `negative` itself, and the planner places other stages elsewhere. weir/device.h has the rules. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <weir/work.h>

struct weir_platform {
    weir_device_info info;
};

struct weir_context {
    weir_platform *platform;
};

struct weir_queue {
    weir_context *context;
};

struct weir_memory {
    size_t size;
    _Alignas(max_align_t) uint8_t bytes[];
};

struct weir_event {
    double seconds;
};

/* Runs in every process that needs a device, so slow work belongs in open_device. */
static weir_status start(weir_platform **platform, weir_error *error)
{
    if (!(*platform = malloc(sizeof **platform)))
        return weir_no_memory(error);
    (*platform)->info = (weir_device_info){
        .size = sizeof(weir_device_info),
        .name = "new_device",
        .identity = "new_device 1",
        .extensions = "",
        .type = WEIR_ACCELERATOR,
        .memory = 1 << 30,
        .max_buffer = 256 << 20,
        .compute_units = 1,
    };
    return WEIR_OK;
}

static void stop(weir_platform *platform)
{
    free(platform);
}

static const weir_device_info *describe(weir_platform *platform, size_t index)
{
    return index == 0 ? &platform->info : NULL;
}

static weir_status open_device(weir_platform *platform, size_t index, weir_context **context,
                               weir_error *error)
{
    (void)index;
    if (!(*context = malloc(sizeof **context)))
        return weir_no_memory(error);
    (*context)->platform = platform;
    return WEIR_OK;
}

static void close_device(weir_context *context)
{
    free(context);
}

static weir_status allocate(weir_context *context, size_t bytes, void *host, weir_memory **memory,
                            weir_error *error)
{
    (void)host; /* only a zero-copy device gets any */
    bool fits = bytes <= context->platform->info.max_buffer;
    if (!(*memory = fits ? malloc(sizeof **memory + bytes) : NULL))
        return weir_no_memory(error);
    (*memory)->size = bytes;
    return WEIR_OK;
}

static void release_memory(weir_memory *memory)
{
    free(memory);
}

static weir_status create_queue(weir_context *context, bool timed, weir_queue **queue,
                                weir_error *error)
{
    (void)timed;
    if (!(*queue = malloc(sizeof **queue)))
        return weir_no_memory(error);
    (*queue)->context = context;
    return WEIR_OK;
}

static void release_queue(weir_queue *queue)
{
    free(queue);
}

static double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static weir_status transfer(void *to, const void *from, size_t bytes, weir_event **event,
                            weir_error *error)
{
    if (event && !(*event = malloc(sizeof **event)))
        return weir_no_memory(error);
    double began = seconds_now();
    memcpy(to, from, bytes);
    if (event)
        (*event)->seconds = seconds_now() - began;
    return WEIR_OK;
}

static weir_status upload(weir_queue *queue, weir_memory *to, size_t offset, const void *from,
                          size_t bytes, weir_event **event, weir_error *error)
{
    (void)queue;
    return transfer(to->bytes + offset, from, bytes, event, error);
}

static weir_status download(weir_queue *queue, void *to, weir_memory *from, size_t offset,
                            size_t bytes, weir_event **event, weir_error *error)
{
    (void)queue;
    return transfer(to, from->bytes + offset, bytes, event, error);
}

/* Every command is done by the time that it is enqueued. A real device is waited for here. */
static weir_status finish(weir_queue *queue, weir_error *error)
{
    (void)queue, (void)error;
    return WEIR_OK;
}

static bool time_event(weir_event *event, double *began, double *ended)
{
    *began = 0;
    *ended = event->seconds;
    return true;
}

static void release_event(weir_event *event)
{
    free(event);
}

static void negate_row(const void *from, void *to, size_t count, const weir_shape *shape)
{
    for (size_t i = 0; i < count; i++) {
        bool is_alpha = shape->channels % 2 == 0 && i % shape->channels == shape->channels - 1;
        if (shape->sample == WEIR_U8)
            ((uint8_t *)to)[i] = ((const uint8_t *)from)[i] ^ (is_alpha ? 0 : UINT8_MAX);
        else if (shape->sample == WEIR_U16)
            ((uint16_t *)to)[i] = ((const uint16_t *)from)[i] ^ (is_alpha ? 0 : UINT16_MAX);
        else
            ((float *)to)[i] = is_alpha ? ((const float *)from)[i] : 1 - ((const float *)from)[i];
    }
}

/* A batch lies in one block of memory, and each item's frame says where. */
static weir_status negative(weir_work *work)
{
    const weir_memory *input = weir_work_memory(work, 0);
    weir_memory *output = weir_work_memory(work, WEIR_OUTPUT);
    for (size_t item = 0; item < weir_work_count(work); item++) {
        const weir_shape *shape = weir_work_shape(work, item, 0);
        const weir_frame *from = weir_work_frame(work, item, 0);
        const weir_frame *to = weir_work_frame(work, item, WEIR_OUTPUT);
        for (size_t row = 0; row < to->height; row++)
            negate_row(input->bytes + from->offset + row * from->stride,
                       output->bytes + to->offset + row * to->stride,
                       (size_t)to->width * shape->channels, shape);
    }
    return WEIR_OK;
}

static weir_enqueue implements(weir_platform *platform, size_t index, const char *operator_name)
{
    (void)platform, (void)index;
    return strcmp(operator_name, "negative") == 0 ? negative : NULL;
}

static const weir_driver driver = {
    .size = sizeof(weir_driver),
    .name = "new_device",
    .start = start,
    .stop = stop,
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .allocate = allocate,
    .release_memory = release_memory,
    .create_queue = create_queue,
    .release_queue = release_queue,
    .upload = upload,
    .download = download,
    .finish = finish,
    .time_event = time_event,
    .release_event = release_event,
    .implements = implements,
};

WEIR_PLUGIN(.drivers = WEIR_DRIVERS(&driver));
