/* The OpenCL driver's own types, and its functions by file. device.h says what each must do. */
#ifndef OPENCL_H
#define OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>

#include <weir/device.h>

struct weir_context {
    cl_device_id device;
    cl_context context;
    cl_command_queue mapping_queue; /* for pinning */
    size_t max_group_size;
    bool is_gpu, is_pocl, is_nvidia;
    char build_options[96];
};

struct weir_memory {
    cl_mem buffer;
    const weir_context *context;
    void *mapped; /* if pinned */
};

typedef struct event_list {
    cl_event *events;
    size_t count, capacity;
} event_list;

struct weir_queue {
    const weir_context *context;
    cl_command_queue queue;
    event_list pending; /* of commands since the last finish, to learn how they ended */
    bool ends_unseen;   /* the last of those commands has no event */
    bool hurried;
};

struct weir_program {
    const weir_context *context;
    cl_program program;
    pthread_mutex_t lock; /* a cl_kernel keeps its arguments, so launches take turns */
    struct kernel *kernels;
};

/* errors.c. WEIR_OK for CL_SUCCESS; otherwise WEIR_FATAL, naming the call and the code. */
weir_status opencl_check(cl_int code, const char *call, weir_error *error);

/* log.c. WEIR_INVALID, with the log of a failed build. */
weir_status opencl_build_log(const weir_context *context, cl_program program, const char *source,
                             weir_error *error);

/* platform.c */
weir_status opencl_start(weir_platform **platform, weir_error *error);
void opencl_stop(weir_platform *platform);
const weir_device_info *opencl_describe(weir_platform *platform, size_t index);
weir_status opencl_open(weir_platform *platform, size_t index, weir_context **context,
                        weir_error *error);
void opencl_close(weir_context *context);

/* memory.c */
weir_status opencl_allocate(weir_context *context, size_t bytes, void *host, weir_memory **memory,
                            weir_error *error);
weir_status opencl_pin(weir_context *context, size_t bytes, void **host, weir_memory **memory,
                       weir_error *error);
void opencl_release_memory(weir_memory *memory);

/* queue.c */
weir_status opencl_create_queue(weir_context *context, bool timed, weir_queue **queue,
                                weir_error *error);
void opencl_release_queue(weir_queue *queue);
weir_status opencl_upload(weir_queue *queue, weir_memory *to, size_t offset, const void *from,
                          size_t bytes, weir_event **event, weir_error *error);
weir_status opencl_download(weir_queue *queue, void *to, weir_memory *from, size_t offset,
                            size_t bytes, weir_event **event, weir_error *error);
void opencl_hurry(weir_queue *queue);
weir_status opencl_finish(weir_queue *queue, weir_error *error);
bool opencl_time_event(weir_event *event, double *start, double *end);
void opencl_release_event(weir_event *event);
/* Retains the event. False when out of memory. */
bool event_list_add(event_list *list, cl_event event);
/* CL_COMPLETE; above that while the command is under way; below if it failed. */
cl_int opencl_outcome(cl_event event);
/* `made`, or NULL if the command can do without an event. */
cl_event *opencl_event_room(const weir_queue *queue, weir_event **event, cl_event *made);
/* Takes over `made`, the event, if any, of a command whose enqueueing returned `code`. */
weir_status opencl_enqueued(weir_queue *queue, cl_int code, const char *call, cl_event made,
                            weir_event **event, weir_error *error);

/* program.c */
weir_status opencl_compile(weir_context *context, const char *source, weir_program **program,
                           weir_error *error);
weir_status opencl_load_program(weir_context *context, const void *binary, size_t size,
                                weir_program **program, weir_error *error);
weir_status opencl_save_program(weir_program *program, void **binary, size_t *size,
                                weir_error *error);
void opencl_release_program(weir_program *program);

/* turns.c. All the kernels of one name on PoCL. Joining gives NULL when out of memory. */
typedef struct namesakes namesakes;
namesakes *namesakes_join(const char *name);
void namesakes_leave(namesakes *group);
/* These go around enqueueing a launch. `launch` is NULL if that failed. */
void namesakes_begin_turn(namesakes *group, bool alone);
void namesakes_end_turn(namesakes *group, cl_event launch, bool alone);

/* launch.c */
void opencl_release_kernels(weir_program *program);
weir_status opencl_launch(weir_queue *queue, weir_program *program, const char *kernel,
                          const weir_grid *grid, const weir_arg *args, size_t count,
                          weir_event **event, weir_error *error);

#endif
