/* What the files of the run-time support share. All of it is under the lock of loop.c. */
#ifndef OFFLOAD_INSIDE_H
#define OFFLOAD_INSIDE_H

#include <weir/direct.h>

#include "libc.h"
#include "offload.h"

enum {
    PAGE = 4096 /* bytes; the smallest there is */
};

typedef struct offload_device {
    weir_opened_device opened;
    weir_program *program; /* of the current loop */
    weir_queue *queue;
    bool is_ready, has_failed;
    weir_error error; /* the first */
    unsigned long launches, bytes_up, bytes_down;
} offload_device;

/* device.c */
extern offload_device offload_the_device;
/* Tries only once. False, too, after a failure and in a forked child. */
bool offload_open(void);
/* False unless it is WEIR_OK. A failure ends the use of the device. */
bool offload_went_well(weir_status status);
bool offload_finish(void);
/* `host` must stay as it is until the memory is released. NULL if there is no room. */
weir_memory *offload_allocate(size_t bytes, void **host);
void offload_free(weir_memory *memory, void *host);
void *offload_pages(size_t bytes);

/* mirror.c. Copies that leave zeros for what is not mapped; false if the system allows none. */
bool offload_peek(void *to, long address, long bytes);
/* Makes the device hold those addresses, which may move what it held of their neighbours. */
bool offload_mirror(offload_range addresses);
void offload_bind(offload_array *array);
/* Whether the device has a copy of any of them; or only one that it has changed. */
bool offload_is_mirrored(offload_range addresses, bool changed);
/* Brings the changes home, and drops every copy. Ends the program if they are lost. */
void offload_bring_home(void);
void offload_drop_mirrors(void);

/* overlap.c. The addresses that the current loop touches. */
void offload_forget_uses(void);
bool offload_note_use(offload_range addresses, bool is_written);
bool offload_uses_overlap(void);

static inline bool offload_meet(offload_range a, offload_range b)
{
    return a.low <= b.high && b.low <= a.high;
}

#endif
