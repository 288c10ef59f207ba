/* Every device of every OpenCL platform. */
#include "opencl.h"

static void *native(weir_handle kind, void *object)
{
    switch (kind) {
    case WEIR_HANDLE_CONTEXT:
        return ((weir_context *)object)->context;
    case WEIR_HANDLE_QUEUE:
        return ((weir_queue *)object)->queue;
    case WEIR_HANDLE_MEMORY:
        return ((weir_memory *)object)->buffer;
    }
    return NULL;
}

static const weir_driver opencl = {
    .size = sizeof(weir_driver),
    .name = "opencl",
    .start = opencl_start,
    .stop = opencl_stop,
    .describe = opencl_describe,
    .open = opencl_open,
    .close = opencl_close,
    .allocate = opencl_allocate,
    .pin = opencl_pin,
    .release_memory = opencl_release_memory,
    .create_queue = opencl_create_queue,
    .release_queue = opencl_release_queue,
    .upload = opencl_upload,
    .download = opencl_download,
    .finish = opencl_finish,
    .time_event = opencl_time_event,
    .release_event = opencl_release_event,
    .compile = opencl_compile,
    .launch = opencl_launch,
    .release_program = opencl_release_program,
    .save_program = opencl_save_program,
    .load_program = opencl_load_program,
    .native = native,
    .hurry = opencl_hurry,
};

WEIR_PLUGIN(.drivers = WEIR_DRIVERS(&opencl));
