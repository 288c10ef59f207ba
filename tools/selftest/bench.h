/* What a check of a driver works with. After the first failure every call does nothing, and all
 * that was made is released when the check ends, so a check reads as its steps alone. */
#ifndef SELFTEST_BENCH_H
#define SELFTEST_BENCH_H

#include "selftest.h"

enum {
    GROUP_SIZE = 32,
    MOST_WORDS = 1 << 18, /* in a region */
    MOST_REGIONS = 2,
    MOST_EVENTS = 3,
};

/* Device memory, and the host's side of it. */
typedef struct region {
    weir_memory *memory;
    uint32_t *words;
    size_t count;
} region;

struct bench {
    const subject *subject;
    const weir_driver *driver;
    weir_context *context;
    weir_queue *queue;
    weir_program *program; /* the check kernels, unless a check puts its own here */
    bool timed;            /* each command then leaves an event */
    weir_event *events[MOST_EVENTS];
    size_t event_count;
    uint32_t *host;
    region regions[MOST_REGIONS];
    size_t region_count;
    weir_status status;
    weir_error error;
};

#define MEMORY_ARG(region) \
    { \
        WEIR_ARG_MEMORY, .value = (region)->memory \
    }
#define VALUE_ARG(variable) \
    { \
        WEIR_ARG_VALUE, .size = sizeof(variable), .value = &(variable) \
    }
#define ARGS(...) \
    (const weir_arg[]){__VA_ARGS__}, sizeof((const weir_arg[]){__VA_ARGS__}) / sizeof(weir_arg)

/* NULL when out of memory. */
bench *bench_new(const subject *subject, bool timed);
/* Returns how it ended, with the message in `error`. */
weir_status bench_free(bench *on, weir_error *error);
/* Ends a second bench, whose failure becomes that of the first. */
void bench_absorb(bench *on, bench *other);

static inline bool going(const bench *on)
{
    return on->status == WEIR_OK;
}

/* Notes what a call of the driver returned, with `on->error` as its error. */
bool succeeded(bench *on, weir_status status);
void demand(bench *on, bool holds, const char *format, ...) WEIR_PRINTF(3, 4);
void skip_unless(bench *on, bool able, const char *reason);

/* Words that differ from each other, and for each seed. */
uint32_t pattern(uint32_t seed, size_t index);
/* Its words on the host are the pattern of `seed`. They are not yet uploaded. */
region *make_region(bench *on, size_t count, uint32_t seed);
/* Waits, and then spoils the host's side unless the device shares it, so that only a download can
 * make it right again. */
void forget(bench *on, region *region);
void upload_bytes(bench *on, region *to, size_t offset, size_t bytes);
void download_bytes(bench *on, region *from, size_t offset, size_t bytes);
void upload(bench *on, region *to);
void download(bench *on, region *from);
void finish(bench *on);
void expect_word(bench *on, const region *region, size_t index, uint32_t expected);

/* Builds the check kernels, if that is not yet done, or else skips the check. */
bool have_program(bench *on);
void launch(bench *on, const char *kernel, weir_grid grid, const weir_arg *args, size_t count);
/* One dimension of whole groups. */
weir_grid line_of(size_t work_items);
/* Each of the first `count` words becomes stirred(word, by). */
void stir(bench *on, region *region, size_t count, uint32_t by);

static inline uint32_t stirred(uint32_t word, uint32_t by)
{
    return word * 3 + by;
}

/* A whole trip to the device, through a kernel and back, with its result checked. */
void round_trip(bench *on, region *region, size_t count, uint32_t seed);

typedef void driver_check(bench *on);
/* memory.c */
driver_check check_description, check_memory, check_offsets, check_zero_copy, check_pinning,
    check_peer_copies, check_native_handles;
/* queues.c */
driver_check check_order, check_queues, check_threads, check_events;
/* kernels.c */
driver_check check_arguments, check_grids, check_local_memory, check_barriers, check_atomics,
    check_arithmetic;
/* programs.c */
driver_check check_build_errors, check_saved_programs, check_refusals;

#endif
