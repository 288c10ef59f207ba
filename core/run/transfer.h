/* A job's device commands, and moving its buffers between memories. */
#ifndef RUN_TRANSFER_H
#define RUN_TRANSFER_H

#include "run/job.h"

enum {
    ITEM_ALIGNMENT = 128
}; /* within a batch's allocation */

/* commands.c */

/* Makes `job->queue` one of this device's, first finishing what is pending on another. */
weir_status job_use_device(job *job, device *device, weir_error *error);
/* That queue, for enqueueing a command. */
weir_queue *job_queue(job *job);
/* Keeps a buffer's memory from being reused until the job's commands have run. */
weir_status job_hold(job *job, buffer *buffer, weir_error *error);
/* Whether the buffers that only pending commands still need are worth a wait to get back. */
bool job_holds_much(const job *job);
/* What to pass to a driver as the `event` of the next command: NULL unless times are wanted. */
weir_event **job_time(job *job, const char *what);
weir_event **job_time_kernel(job *job, const step *step, const char *kernel);
/* Waits for the pending commands, if any. */
weir_status job_wait(job *job, weir_error *error);
/* Also gives back the queue, and what the commands used. */
weir_status job_finish(job *job, weir_error *error);

/* On the job's queue, counted and timed. */
weir_status job_upload(job *job, weir_memory *to, size_t offset, const void *from, size_t bytes,
                       weir_error *error);
weir_status job_download(job *job, void *to, weir_memory *from, size_t offset, size_t bytes,
                         weir_error *error);

/* transfer.c */

/* A buffer that this job may move, with no memory yet. NULL when out of memory. */
buffer *job_buffer(const job *job, size_t size);
/* Gives an item the next place in a buffer that is still being laid out. */
void place_item(buffer *buffer, weir_item *item, const weir_shape *shape);
/* Like buffer_reserve_host, but a lack of memory fails only the image that is so large. */
weir_status reserve_pixels(buffer *buffer, device *near, const weir_shape *image,
                           weir_error *error);

weir_status buffer_to_device(job *job, buffer *buffer, device *device, weir_error *error);
/* These three only enqueue. The first may give the item a buffer of its own. */
weir_status item_to_host(job *job, weir_item *item, weir_error *error);
weir_status buffer_to_host(job *job, buffer *buffer, weir_error *error);
weir_status batch_to_host(job *job, batch *batch, weir_error *error);
/* This one waits, unless the stage looks at no payload. */
weir_status step_inputs_to_host(job *job, const step *step, weir_error *error);

/* The device's limit, or the lower one that this job has come down to. */
uint64_t largest_buffer(const job *job, const device *device);
bool batch_fits(const job *job, const batch *batch, const device *device);
/* Packs the live items into one buffer if they are not in one. NULL if there are none. */
weir_status batch_to_device(job *job, batch *batch, device *device, buffer **packed,
                            weir_error *error);

#endif
