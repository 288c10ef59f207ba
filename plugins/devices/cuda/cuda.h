/* The CUDA driver's own types, and its functions by file. device.h says what each must do. */
#ifndef CUDA_H
#define CUDA_H

#include <pthread.h>

#include <weir/device.h>

#include "libcuda.h"
#include "nvrtc.h"

struct weir_context {
    const libcuda *api;
    cu_device device;
    cu_context context;
    const weir_device_info *info;
    compiler compiler;
    _Atomic uint64_t peers; /* a bit for each device whose memory this one has been let into */
};

struct weir_memory {
    const weir_context *context;
    cu_address address;
    size_t size;
    void *pinned;
};

struct weir_queue {
    weir_context *context;
    cu_stream stream;
    struct stopwatch *stopwatches; /* the first `running` time commands since the last finish */
    size_t running, stopwatch_count;
    bool hurried;
};

struct weir_program {
    const weir_context *context;
    cu_module module;
    pthread_mutex_t lock; /* of `kernels` */
    struct kernel *kernels;
    size_t size;
    _Alignas(16) char image[]; /* a cubin or PTX, and then a zero */
};

/* libcuda.c */
weir_status cuda_load(libcuda *api, weir_error *error);
/* WEIR_OK for CU_SUCCESS; otherwise WEIR_FATAL, naming the call and the code. */
weir_status cuda_check(const libcuda *api, cu_result code, const char *call, weir_error *error);
/* CUDA's calls act on the thread's context, and the thread may belong to a program that has its
 * own. So calls go between these two. The second passes `code` on. */
void cuda_enter(const weir_context *context);
cu_result cuda_leave(const weir_context *context, cu_result code);

#define CUDA_CALL(context, function, ...) \
    (cuda_enter(context), cuda_leave(context, (context)->api->function(__VA_ARGS__)))
#define CUDA_CHECKED(context, error, function, ...) \
    cuda_check((context)->api, CUDA_CALL(context, function, __VA_ARGS__), #function, error)

/* platform.c */
weir_status cuda_start(weir_platform **platform, weir_error *error);
void cuda_stop(weir_platform *platform);
const weir_device_info *cuda_describe(weir_platform *platform, size_t index);
weir_status cuda_open(weir_platform *platform, size_t index, weir_context **context,
                      weir_error *error);
void cuda_close(weir_context *context);

/* memory.c */
weir_status cuda_allocate(weir_context *context, size_t bytes, void *host, weir_memory **memory,
                          weir_error *error);
weir_status cuda_pin(weir_context *context, size_t bytes, void **host, weir_memory **memory,
                     weir_error *error);
void cuda_release_memory(weir_memory *memory);

/* transfer.c */
weir_status cuda_upload(weir_queue *queue, weir_memory *to, size_t offset, const void *from,
                        size_t bytes, weir_event **event, weir_error *error);
weir_status cuda_download(weir_queue *queue, void *to, weir_memory *from, size_t offset,
                          size_t bytes, weir_event **event, weir_error *error);
weir_status cuda_copy_from_peer(weir_queue *queue, weir_memory *to, weir_memory *from, size_t bytes,
                                weir_event **event, weir_error *error);

/* queue.c */
weir_status cuda_create_queue(weir_context *context, bool timed, weir_queue **queue,
                              weir_error *error);
void cuda_release_queue(weir_queue *queue);
/* Waits as `finish` does, but leaves the queue's events as they are. */
weir_status cuda_wait(weir_queue *queue, weir_error *error);
void cuda_hurry(weir_queue *queue);
weir_status cuda_finish(weir_queue *queue, weir_error *error);

/* events.c. A command is enqueued between the first two, which do nothing if `event` is NULL. The
 * second passes on the command's `status`. */
weir_status cuda_begin_command(weir_queue *queue, weir_event **event, weir_error *error);
weir_status cuda_end_command(weir_queue *queue, weir_status status, weir_event **event,
                             weir_error *error);
void cuda_read_stopwatches(weir_queue *queue);
void cuda_release_stopwatches(weir_queue *queue);
bool cuda_time_event(weir_event *event, double *start, double *end);
void cuda_release_event(weir_event *event);

/* program.c */
weir_status cuda_compile(weir_context *context, const char *source, weir_program **program,
                         weir_error *error);
weir_status cuda_load_program(weir_context *context, const void *binary, size_t size,
                              weir_program **program, weir_error *error);
weir_status cuda_save_program(weir_program *program, void **binary, size_t *size,
                              weir_error *error);
void cuda_release_program(weir_program *program);

/* launch.c */
void cuda_release_kernels(weir_program *program);
weir_status cuda_launch(weir_queue *queue, weir_program *program, const char *kernel,
                        const weir_grid *grid, const weir_arg *args, size_t count,
                        weir_event **event, weir_error *error);

#endif
