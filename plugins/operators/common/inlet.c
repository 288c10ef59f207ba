/* Reading a pipe, a socket or a file through a buffer that grows as needed. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "inlet.h"

enum {
    LEAST_READ = 32 << 10
};

static size_t room_left(const inlet *self)
{
    return self->capacity - (size_t)(self->data - self->room) - self->size;
}

static bool make_room(inlet *self)
{
    if (self->room && self->size)
        memmove(self->room, self->data, self->size);
    if (self->capacity < 2 * (self->size + LEAST_READ)) {
        size_t capacity = 2 * (self->size + LEAST_READ);
        char *grown = realloc(self->room, capacity);
        self->room = grown ? grown : self->room;
        self->capacity = grown ? capacity : self->capacity;
    }
    self->data = self->room;
    return self->room && room_left(self) > LEAST_READ;
}

bool inlet_read(inlet *self)
{
    if ((!self->room || room_left(self) <= LEAST_READ) && !make_room(self))
        return false;
    ssize_t count = read(self->descriptor, self->data + self->size, room_left(self) - 1);
    if (count < 0)
        return errno == EINTR || errno == EAGAIN;
    self->size += (size_t)count;
    self->ended = !count;
    return true;
}

weir_status inlet_need(inlet *self, const weir_stage *stage, size_t bytes, weir_error *error)
{
    while (self->size < bytes && !self->ended) {
        struct pollfd waits[] = {{self->descriptor, POLLIN, 0},
                                 {weir_stage_stop_descriptor(stage), POLLIN, 0}};
        poll(waits, 2, -1);
        if (waits[1].revents)
            return WEIR_END;
        if (waits[0].revents && !inlet_read(self))
            return weir_fail(error, WEIR_FATAL, "cannot read %s: %m", self->name);
    }
    return WEIR_OK;
}

void inlet_take(inlet *self, size_t bytes)
{
    if (bytes) {
        self->data += bytes;
        self->size -= bytes;
        self->taken += bytes;
    }
}

weir_status inlet_take_payload(inlet *self, size_t bytes, const char *before, weir_item *item,
                               weir_error *error)
{
    size_t start = strlen(before);
    weir_shape shape = weir_bytes_shape(start + bytes);
    char *payload = weir_item_allocate(item, &shape, error);
    if (payload && bytes)
        memcpy(mempcpy(payload, before, start), self->data, bytes);
    inlet_take(self, bytes);
    return payload ? WEIR_OK : error->status;
}

void inlet_free(inlet *self)
{
    free(self->room);
}
