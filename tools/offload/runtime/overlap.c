/* Whether something that a loop writes is also something else that it touches. */
#include <stdlib.h>

#include "inside.h"

typedef struct use {
    offload_range addresses;
    bool is_written;
} use;

static use *uses;
static size_t count, room;

void offload_forget_uses(void)
{
    count = 0;
}

bool offload_note_use(offload_range addresses, bool is_written)
{
    if (offload_is_empty(addresses))
        return true;
    if (count == room) {
        use *more = reallocarray(uses, 2 * room + 16, sizeof *uses);
        if (!more)
            return false;
        uses = more;
        room = 2 * room + 16;
    }
    uses[count++] = (use){addresses, is_written};
    return true;
}

static int lowest_first(const void *a, const void *b)
{
    long first = ((const use *)a)->addresses.low, second = ((const use *)b)->addresses.low;
    return (first > second) - (first < second);
}

bool offload_uses_overlap(void)
{
    long touched = OFFLOAD_LEAST, written = OFFLOAD_LEAST; /* the highest so far */
    if (count)
        LIBC(qsort)(uses, count, sizeof *uses, lowest_first);
    for (const use *next = uses; next != uses + count; next++) {
        if (next->addresses.low <= (next->is_written ? touched : written))
            return true;
        touched = next->addresses.high > touched ? next->addresses.high : touched;
        written = next->is_written ? next->addresses.high : written;
    }
    return false;
}
