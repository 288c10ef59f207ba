/* Deciding whether a loop goes to the device this time, and when its results come back. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "inside.h"

enum {
    MOST_ARRAYS = 128,
    MOST_ROWS = 1 << 24,
    SLACK = 64 << 20, /* bytes between an array's rows that are copied without a second thought */
};

/* In operations. A launch and its transfers cost about the first. Opening the device costs about
 * the second, so that waits until the host has done as much, or is about to. */
static const double WORTH_A_LAUNCH = 2e5, WORTH_OPENING = 2e8;
static const offload_range EVERYWHERE = {OFFLOAD_LEAST, OFFLOAD_MOST};
static const offload_range ADDRESSES = {-(1L << 60), 1L << 60};

static offload_device *const device = &offload_the_device;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static int holds;

static struct {
    offload_loop *loop;
    const char *refusal;
    offload_array *arrays[MOST_ARRAYS];
    int array_count, saved_errno;
    bool can_be_undone; /* the device has no results of earlier loops */
} current;

void offload_hold(void)
{
    pthread_mutex_lock(&lock);
    holds++;
}

void offload_release(void)
{
    int saved_errno = errno;
    if (--holds == 0)
        offload_bring_home();
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}

__attribute__((destructor)) static void write_log(void)
{
    const char *path = getenv("WEIR_OFFLOAD_LOG");
    FILE *log = path && *path ? fopen(path, "w") : NULL;
    if (!log)
        return;
    fprintf(log, "device\t%lu\t%lu\t%lu\t%s\n", device->launches, device->bytes_up,
            device->bytes_down, device->is_ready ? device->opened.info->name : "none");
    for (const offload_loop *loop = offload_loops; loop->name; loop++) {
        if (!loop->on_device && !loop->on_host && !loop->unbuilt)
            continue;
        const char *why = loop->unbuilt ? loop->unbuilt : loop->refusal ? loop->refusal : "";
        fprintf(log, "%s\t%ld\t%ld\t%.*s\n", loop->name, loop->on_device, loop->on_host,
                (int)strcspn(why, "\n"), why);
    }
    fclose(log);
}

void offload_begin(offload_loop *loop)
{
    offload_hold();
    current.loop = loop;
    current.refusal = NULL;
    current.array_count = 0;
    current.saved_errno = errno;
    offload_forget_uses();
}

void offload_require(int condition, const char *otherwise)
{
    if (!condition && !current.refusal)
        current.refusal = otherwise;
}

offload_range offload_checked(offload_range value, offload_range limits)
{
    offload_require(offload_fits(value, limits), "a subscript or a bound may wrap round");
    return value;
}

unsigned offload_count(double iterations)
{
    offload_require(iterations <= INT32_MAX, "it has too many iterations");
    return iterations <= INT32_MAX ? (unsigned)iterations : 0;
}

static offload_range note_use(long base, offload_range offsets, long size, bool is_written)
{
    offload_range addresses =
        offload_sum(offload_sum(offload_just(base), offsets), offload_between(0, size - 1));
    offload_require(offload_fits(addresses, ADDRESSES), "the extent of an array is not known");
    offload_require(offload_note_use(addresses, is_written), "there is no memory");
    return addresses;
}

static void read_host(void *to, offload_range addresses)
{
    if (offload_is_mirrored(addresses, true))
        offload_bring_home();
    offload_require(offload_peek(to, addresses.low, addresses.high - addresses.low + 1),
                    "the system will not copy its memory");
}

void offload_fetch(void *value, long size, const void *base, offload_range offset)
{
    offload_range addresses = note_use((long)base, offset, size, false);
    offload_require(offset.low == offset.high, "the place of a value is not known");
    memset(value, 0, (size_t)size);
    if (!current.refusal)
        read_host(value, addresses);
}

void offload_claim(void *variable, long size)
{
    if (offload_is_mirrored(note_use((long)variable, offload_just(0), size, true), false))
        offload_bring_home();
}

/* `level` is `array`, or one of the tables that lead to it. */
static void visit_row(offload_array *array, const offload_array *level, long base)
{
    if (current.refusal || offload_is_empty(level->offsets))
        return;
    if (level == array) {
        array->addresses =
            offload_either(array->addresses,
                           note_use(base, array->offsets, array->element_size, array->is_written));
        return;
    }
    const offload_array *below = array;
    while (below->table != level)
        below = below->table;
    long count = (level->offsets.high - level->offsets.low) / (long)sizeof base + 1;
    long *rows = count <= MOST_ROWS ? calloc((size_t)count, sizeof *rows) : NULL;
    long first = base + level->offsets.low;
    offload_require(rows != NULL, "an array has too many rows");
    if (rows)
        read_host(rows, offload_between(first, first + count * (long)sizeof base - 1));
    for (long i = 0; rows && i < count; i++)
        visit_row(array, below, rows[i]);
    free(rows);
}

void offload_use(offload_array *array)
{
    const offload_array *top = array;
    double bytes = (double)array->offsets.high - (double)array->offsets.low + 8;
    while (top->table) {
        top = top->table;
        bytes *= ((double)top->offsets.high - (double)top->offsets.low) / sizeof(long) + 1;
    }
    array->addresses = offload_between(1, 0);
    visit_row(array, top, (long)top->base);
    offload_require(offload_is_empty(array->addresses) ||
                        (double)array->addresses.high - (double)array->addresses.low <
                            16 * bytes + SLACK,
                    "the rows of an array lie too far apart");
    offload_require(current.array_count < MOST_ARRAYS, "it has too many arrays");
    if (!current.refusal)
        current.arrays[current.array_count++] = array;
}

/* Once results are on the device, even a small loop is better off there. */
static bool is_worthwhile(double work)
{
    static double forgone;
    if (offload_at_any_size || offload_is_mirrored(EVERYWHERE, true))
        return true;
    return work >= WORTH_A_LAUNCH && (forgone += work) >= WORTH_OPENING;
}

static bool has_doubles(void)
{
    const char *extensions = device->opened.info->extensions;
    return extensions && strstr(extensions, "cl_khr_fp64");
}

static int conclude(void)
{
    int moved = !current.refusal;
    ++*(moved ? &current.loop->on_device : &current.loop->on_host);
    if (!moved) {
        current.loop->refusal = current.refusal;
        offload_bring_home();
    }
    errno = current.saved_errno;
    offload_release();
    return moved;
}

int offload_start(double work)
{
    offload_require(current.refusal || !offload_uses_overlap(),
                    "its arrays overlap, so iterations may depend on each other");
    offload_require(current.refusal || is_worthwhile(work), "it has too little work");
    offload_require(current.refusal || offload_open(), device->error.message);
    offload_require(!current.loop->unbuilt, current.loop->unbuilt);
    offload_require(current.refusal || !current.loop->needs_doubles || has_doubles(),
                    "the device has no doubles");
    for (int i = 0; i < current.array_count && !current.refusal; i++)
        if (!offload_mirror(current.arrays[i]->addresses))
            current.refusal =
                device->has_failed ? device->error.message : "its arrays cannot be copied";
    if (current.refusal)
        return conclude();
    device->program = current.loop->program;
    current.can_be_undone = !offload_is_mirrored(EVERYWHERE, true);
    for (int i = 0; i < current.array_count; i++)
        offload_bind(current.arrays[i]);
    return 1;
}

/* The first loop of a hold is awaited too: a device that does not work at all is found there, while
 * the host can still take over. */
int offload_end(void)
{
    if (current.can_be_undone || device->has_failed)
        offload_finish();
    offload_require(!device->has_failed, device->error.message);
    if (device->has_failed && current.can_be_undone) {
        fprintf(stderr, "going on without the device: %s\n", device->error.message);
        offload_drop_mirrors();
    }
    return conclude();
}
