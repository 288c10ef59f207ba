/* NVIDIA's cards through CUDA, for systems that give them no OpenCL. */
#include "cuda.h"

static void *native(weir_handle kind, void *object)
{
    switch (kind) {
    case WEIR_HANDLE_CONTEXT:
        return ((weir_context *)object)->context;
    case WEIR_HANDLE_QUEUE:
        return ((weir_queue *)object)->stream;
    case WEIR_HANDLE_MEMORY:
        return (void *)(uintptr_t)((weir_memory *)object)->address; // NOLINT(*-int-to-ptr)
    }
    return NULL;
}

static const weir_driver cuda = {
    .size = sizeof(weir_driver),
    .name = "cuda",
    .start = cuda_start,
    .stop = cuda_stop,
    .describe = cuda_describe,
    .open = cuda_open,
    .close = cuda_close,
    .allocate = cuda_allocate,
    .pin = cuda_pin,
    .release_memory = cuda_release_memory,
    .create_queue = cuda_create_queue,
    .release_queue = cuda_release_queue,
    .upload = cuda_upload,
    .download = cuda_download,
    .finish = cuda_finish,
    .time_event = cuda_time_event,
    .release_event = cuda_release_event,
    .compile = cuda_compile,
    .launch = cuda_launch,
    .release_program = cuda_release_program,
    .save_program = cuda_save_program,
    .load_program = cuda_load_program,
    .copy_from_peer = cuda_copy_from_peer,
    .native = native,
    .in_reserve = true,
    .hurry = cuda_hurry,
};

WEIR_PLUGIN(.drivers = WEIR_DRIVERS(&cuda));
