/* Reading a pipe, a socket or a file through a buffer that grows as needed. */
#ifndef COMMON_INLET_H
#define COMMON_INLET_H

#include <weir/stream.h>

/* Starts zeroed, but for the first two, which stay the caller's. */
typedef struct inlet {
    int descriptor;
    const char *name; /* for messages */
    bool ended;
    uint64_t taken; /* bytes so far */

    char *data; /* `size` bytes are waiting, with room for a terminator after them */
    size_t size;
    char *room;
    size_t capacity;
} inlet;

/* Reads once. False leaves the cause in errno. */
bool inlet_read(inlet *self);
/* Waits for that many bytes, or for the stream's end. WEIR_END if the run stops first. */
weir_status inlet_need(inlet *self, const weir_stage *stage, size_t bytes, weir_error *error);
void inlet_take(inlet *self, size_t bytes);
/* The same, making them an item's payload after those of `before`. */
weir_status inlet_take_payload(inlet *self, size_t bytes, const char *before, weir_item *item,
                               weir_error *error);
void inlet_free(inlet *self);

#endif
