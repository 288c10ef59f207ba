/* Enqueueing one batch's kernels, for map operators and the device forms of codecs.
 *
 * The engine has already put the inputs on the device and allocated the outputs. All items of one
 * weir_work have the same channels and sample type. The first error sticks: later calls do nothing
 * and return it, so only the last needs checking. */
#ifndef WEIR_WORK_H
#define WEIR_WORK_H

#include <weir/device.h>
#include <weir/item.h>

typedef struct weir_stage weir_stage;

enum {
    WEIR_MAX_PORTS = 4,
    WEIR_OUTPUT = 255, /* where a port's number is asked for */
};

/* An entry of a batch's descriptor table; kernels know it as `frame`. */
typedef struct weir_frame {
    uint64_t offset, length; /* in the batch's allocation, in bytes */
    uint64_t input;          /* the item's input number */
    uint32_t stride;         /* bytes from one row to the next */
    uint32_t width, height;  /* of what is here; a tensor's height is its first dimension */
    uint32_t x, y;           /* where that lies in the whole image, if it is a strip */
    uint32_t full_width, full_height;
    uint32_t status; /* a kernel sets this in an output's frame to fail the item */
    uint32_t reserved[2];
} weir_frame;

WEIR_API weir_stage *weir_work_stage(const weir_work *work);
WEIR_API const weir_device_info *weir_work_device(const weir_work *work);
/* The plan's choice for a tunable key. */
WEIR_API int64_t weir_work_tunable(const weir_work *work, const char *key);

WEIR_API size_t weir_work_count(const weir_work *work);
WEIR_API const weir_item *weir_work_input(const weir_work *work, size_t index, size_t port);
WEIR_API weir_item *weir_work_output(weir_work *work, size_t index);
/* As the kernel sees it, between whatever is fused before and after. */
WEIR_API const weir_shape *weir_work_shape(const weir_work *work, size_t index, size_t port);
WEIR_API const weir_frame *weir_work_frame(const weir_work *work, size_t index, size_t port);
WEIR_API weir_memory *weir_work_memory(const weir_work *work, size_t port);
/* See weir_driver.native. `memory` matters only for WEIR_HANDLE_MEMORY. After weir_work_read the
 * queue may be another. */
WEIR_API void *weir_work_native(const weir_work *work, weir_handle kind, weir_memory *memory);

/* Host memory for one item, zeroed at first, that lasts through a survey and all of its strips.
 * NULL when out of memory, which is then the work's error. */
WEIR_API void *weir_work_notes(weir_work *work, size_t index, size_t bytes);

/* Memory that lasts until this batch's commands have run: uninitialised, or a copy of `data`. */
WEIR_API weir_memory *weir_work_scratch(weir_work *work, size_t bytes);
WEIR_API weir_memory *weir_work_upload(weir_work *work, const void *data, size_t bytes);
/* Host memory that lasts as long as the work. An upload from its start, or a read into it, copies
 * nothing on the host; it must not change after an upload. NULL after an error. */
WEIR_API void *weir_work_pinned(weir_work *work, size_t bytes);
/* Sent to each device once a run. `data` names it, so it must last, unchanged, as long. */
WEIR_API weir_memory *weir_work_constant(weir_work *work, const void *data, size_t bytes);
/* Waits for what was enqueued, and reads. Other batches use the core and the device meanwhile. */
WEIR_API weir_status weir_work_read(weir_work *work, weir_memory *from, size_t offset, void *to,
                                    size_t bytes);

/* A kernel's parameters are BATCH, which the engine binds, and then `args`. Zeros in the grid mean
 * 1, except that no groups along dimension 0 means no launch. */
WEIR_API weir_status weir_work_launch(weir_work *work, const char *kernel, const weir_grid *grid,
                                      const weir_arg *args, size_t count);
#define WEIR_ARGS(...) \
    (const weir_arg[]){__VA_ARGS__}, sizeof((const weir_arg[]){__VA_ARGS__}) / sizeof(weir_arg)
#define WEIR_NO_ARGS NULL, 0
#define WEIR_MEMORY_ARG(memory) ((weir_arg){WEIR_ARG_MEMORY, 0, (memory), 0})
#define WEIR_VALUE_ARG(type, value) ((weir_arg){WEIR_ARG_VALUE, sizeof(type), &(type){value}, 0})
#define WEIR_LOCAL_ARG(bytes) ((weir_arg){WEIR_ARG_LOCAL, (bytes), NULL, 0})

/* A work-group for each tile of a port's largest image along dimension 0, and the items along
 * dimension 1. In the kernel, find_tile() undoes this. */
WEIR_API weir_grid weir_work_tiles(const weir_work *work, size_t port, uint32_t tile_width,
                                   uint32_t tile_height, size_t group_size);

/* Fails one item; the others go on. */
WEIR_API void weir_work_fail(weir_work *work, size_t index, const char *format, ...)
    WEIR_PRINTF(3, 4);
/* For a codec's device form: leaves one item to the host form. */
WEIR_API void weir_work_decline(weir_work *work, size_t index);
/* Where to describe an error of your own: `return weir_fail(weir_work_error(work), ...)`. */
WEIR_API weir_error *weir_work_error(weir_work *work);

#endif
