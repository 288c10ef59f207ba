/* The ABI of device plugins: memory, queues, events and programs.
 *
 * Threads. Any function may be called from any thread, and calls on one context may overlap. The
 * engine uses a queue, with its events, from one thread at a time. A program is shared: `launch`
 * must be safe for one program on several queues at once.
 *
 * Order. A queue runs its commands in order, and enqueueing does not wait for them. Before the
 * engine lets the host or another queue touch what a command uses, it calls `finish`.
 *
 * Ownership. The engine releases each object once, when no command needs it, and before what it
 * was made from. Host memory given to a transfer stays valid until `finish`; the arguments of a
 * launch only until `launch` returns.
 *
 * Errors are WEIR_FATAL, except source or a binary that does not build, which is WEIR_INVALID. */
#ifndef WEIR_DEVICE_H
#define WEIR_DEVICE_H

#include <weir/plugin.h>

/* Each driver defines these for itself. */
typedef struct weir_platform weir_platform; /* the driver's own state: what it found */
typedef struct weir_context weir_context;   /* one opened device */
typedef struct weir_memory weir_memory;
typedef struct weir_queue weir_queue;
typedef struct weir_event weir_event;
typedef struct weir_program weir_program;

/* One batch on one device: see work.h. */
typedef struct weir_work weir_work;
typedef weir_status (*weir_enqueue)(weir_work *work);

/* Bits, so that a kernel can suit several. */
typedef enum weir_device_type {
    WEIR_CPU = 1,
    WEIR_GPU = 2,
    WEIR_ACCELERATOR = 4,
} weir_device_type;

typedef struct weir_device_info {
    size_t size;
    const char *name;
    const char *identity;   /* all that a program binary depends on: model, driver, versions */
    const char *extensions; /* words, separated by spaces */
    weir_device_type type;
    bool compiles;      /* OpenCL C 1.2 */
    bool zero_copy;     /* works on host memory in place */
    bool one_thread;    /* a run must make all its calls from one thread, and so has one worker */
    bool checks_memory; /* a simulator, whose buffers are never used again or much too large */
    uint64_t memory, max_buffer, local_memory; /* bytes */
    uint32_t compute_units, max_group_size;
    uint8_t uuid[16]; /* of the card, whichever driver offers it; zeros if that is not known */
} weir_device_info;

/* A driver refuses a kind that it does not know. */
typedef enum weir_arg_kind {
    WEIR_ARG_VALUE,  /* `size` bytes at `value` */
    WEIR_ARG_MEMORY, /* `value` is a weir_memory, or NULL */
    WEIR_ARG_LOCAL,  /* `size` bytes of local memory */
} weir_arg_kind;

typedef struct weir_arg {
    weir_arg_kind kind;
    size_t size;
    const void *value;
    size_t reserved; /* zero */
} weir_arg;

typedef struct weir_grid {
    size_t groups[3], group_size[3]; /* a driver is never given a zero */
    size_t reserved[4];              /* zero */
} weir_grid;

typedef enum weir_handle {
    WEIR_HANDLE_CONTEXT,
    WEIR_HANDLE_QUEUE,
    WEIR_HANDLE_MEMORY,
} weir_handle;

/* Where a function takes `weir_event **`, it makes an event unless that is NULL. */
typedef struct weir_driver {
    size_t size;
    const char *name;

    /* Finds the devices. Having none is an error, whose message says what to install or mend. A
     * message that is left on success tells why some are missing. */
    weir_status (*start)(weir_platform **platform, weir_error *error);
    void (*stop)(weir_platform *platform);
    /* NULL past the last device. Valid until `stop`. */
    const weir_device_info *(*describe)(weir_platform *platform, size_t index);
    weir_status (*open)(weir_platform *platform, size_t index, weir_context **context,
                        weir_error *error);
    void (*close)(weir_context *context);

    /* A zero-copy device gets `host`, aligned to a page, and uses that memory. Transfers are still
     * asked for, at the same addresses, to say who may touch it. Other devices get NULL. */
    weir_status (*allocate)(weir_context *context, size_t bytes, void *host, weir_memory **memory,
                            weir_error *error);
    /* Optional: host memory that transfers at full speed, and lasts until `memory` is released. */
    weir_status (*pin)(weir_context *context, size_t bytes, void **host, weir_memory **memory,
                       weir_error *error);
    void (*release_memory)(weir_memory *memory);

    /* Only the commands of a `timed` queue are asked for events. */
    weir_status (*create_queue)(weir_context *context, bool timed, weir_queue **queue,
                                weir_error *error);
    void (*release_queue)(weir_queue *queue);
    weir_status (*upload)(weir_queue *queue, weir_memory *to, size_t offset, const void *from,
                          size_t bytes, weir_event **event, weir_error *error);
    weir_status (*download)(weir_queue *queue, void *to, weir_memory *from, size_t offset,
                            size_t bytes, weir_event **event, weir_error *error);
    /* Waits for every command, and reports any that failed. */
    weir_status (*finish)(weir_queue *queue, weir_error *error);
    /* After `finish`: when the command began and ended, in seconds since it was enqueued. */
    bool (*time_event)(weir_event *event, double *start, double *end);
    void (*release_event)(weir_event *event);

    /* Needed by devices that compile. A failed build puts the compiler's log in the message. */
    weir_status (*compile)(weir_context *context, const char *source, weir_program **program,
                           weir_error *error);
    weir_status (*launch)(weir_queue *queue, weir_program *program, const char *kernel,
                          const weir_grid *grid, const weir_arg *args, size_t count,
                          weir_event **event, weir_error *error);
    void (*release_program)(weir_program *program);

    /* The rest is optional. */

    /* For the program cache; `load_program` also for the prebuilt binaries of a device with no
     * compiler. The caller frees the binary. */
    weir_status (*save_program)(weir_program *program, void **binary, size_t *size,
                                weir_error *error);
    weir_status (*load_program)(weir_context *context, const void *binary, size_t size,
                                weir_program **program, weir_error *error);
    /* Copies from another device of this driver to the queue's. WEIR_DROPPED says that these two
     * cannot, and the engine goes through the host. */
    weir_status (*copy_from_peer)(weir_queue *queue, weir_memory *to, weir_memory *from,
                                  size_t bytes, weir_event **event, weir_error *error);
    /* What the device's own API calls a context, a queue or memory. */
    void *(*native)(weir_handle kind, void *object);
    /* The device's own implementation of a pointwise or map operator, or NULL. */
    weir_enqueue (*implements)(weir_platform *platform, size_t index, const char *operator_name);

    /* It reaches cards that other drivers usually do. So it is started last, and only if it is
     * asked for or they have no discrete GPU. */
    bool in_reserve;

    /* The host has nothing else to do until this queue's next `finish` returns, so that may spin
     * for a while. */
    void (*hurry)(weir_queue *queue);
} weir_driver;

#endif
