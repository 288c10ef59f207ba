/* A device plugin that wraps another, and gives its devices the faults that it is asked for. */
#ifndef FAULTY_H
#define FAULTY_H

#include <pthread.h>
#include <stdatomic.h>

#include <weir/device.h>

/* One entry of FAULTY_DEVICES. Times are in seconds, and what is not asked for is zero, or for a
 * limit, infinite. */
typedef struct settings {
    char name[64], log[128];
    weir_device_type type;
    bool compiles;
    double wraps, units;
    double lost_after, failing_finish, corrupt_after;
    double largest_allocation, total_allocation;
    double open_delay, launch_delay, megabyte_delay, slow_after, slow_from;
} settings;

/* The ABI leaves these types to each driver. `inner` points to the wrapped driver's own. */
struct weir_context {
    const weir_driver *driver;
    weir_context *inner;
    const settings *settings;
    double opened_at;
    atomic_uint_fast64_t launches, finishes, allocated;
    pthread_mutex_t lock;
    double busy_until;
};

struct weir_memory {
    weir_context *context;
    weir_memory *inner;
    size_t counted; /* bytes of the context's `allocated` */
};

struct weir_queue {
    weir_context *context;
    weir_queue *inner;
    double busy_until;
    struct download *downloads; /* since the last finish */
};

struct weir_program {
    const weir_context *context;
    weir_program *inner;
    unsigned number; /* in the log; 0 if it came from a binary */
};

/* settings.c. Reads the entry at `*text`, and moves that past it. */
weir_status faulty_read_settings(const char **text, settings *entry, weir_error *error);

/* faults.c */
double faulty_now(void);
void faulty_sleep_until(double moment);
/* WEIR_FATAL once the device is lost. */
weir_status faulty_check(const weir_context *context, weir_error *error);
/* Keeps the device busy for `delay` more, if it is slow by now. Returns the moment at which that
 * begins, and leaves the one at which it ends in the queue. */
double faulty_occupy(weir_queue *queue, double delay);

/* log.c. Both do nothing for a device with no `log`. The first returns the program's number. */
unsigned faulty_log_source(const weir_context *context, const char *source);
void faulty_log_launch(const weir_program *program, const char *kernel);

/* memory.c */
weir_status faulty_allocate(weir_context *context, size_t bytes, void *host, weir_memory **memory,
                            weir_error *error);
weir_status faulty_pin(weir_context *context, size_t bytes, void **host, weir_memory **memory,
                       weir_error *error);
void faulty_release_memory(weir_memory *memory);

/* queue.c */
weir_status faulty_create_queue(weir_context *context, bool timed, weir_queue **queue,
                                weir_error *error);
void faulty_release_queue(weir_queue *queue);
weir_status faulty_upload(weir_queue *queue, weir_memory *to, size_t offset, const void *from,
                          size_t bytes, weir_event **event, weir_error *error);
weir_status faulty_download(weir_queue *queue, void *to, weir_memory *from, size_t offset,
                            size_t bytes, weir_event **event, weir_error *error);
weir_status faulty_launch(weir_queue *queue, weir_program *program, const char *kernel,
                          const weir_grid *grid, const weir_arg *args, size_t count,
                          weir_event **event, weir_error *error);
weir_status faulty_finish(weir_queue *queue, weir_error *error);
bool faulty_time_event(weir_event *event, double *start, double *end);
void faulty_release_event(weir_event *event);

/* program.c */
weir_status faulty_compile(weir_context *context, const char *source, weir_program **program,
                           weir_error *error);
weir_status faulty_load_program(weir_context *context, const void *binary, size_t size,
                                weir_program **program, weir_error *error);
weir_status faulty_save_program(weir_program *program, void **binary, size_t *size,
                                weir_error *error);
void faulty_release_program(weir_program *program);

#endif
