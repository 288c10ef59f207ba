/* Calling a driver on behalf of a check, and clearing up after it. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"

#include "checks.cl.h"

bench *bench_new(const subject *subject, bool timed)
{
    bench *on = calloc(1, sizeof *on);
    size_t bytes = sizeof(uint32_t) * MOST_REGIONS * MOST_WORDS;
    if (!on || !(on->host = aligned_alloc((size_t)sysconf(_SC_PAGESIZE), bytes))) {
        free(on);
        return NULL;
    }
    on->subject = subject;
    on->driver = subject->device.driver;
    on->context = subject->device.context;
    on->timed = timed;
    if (!succeeded(on, on->driver->create_queue(on->context, timed, &on->queue, &on->error)))
        on->queue = NULL;
    return on;
}

weir_status bench_free(bench *on, weir_error *error)
{
    finish(on);
    while (on->event_count)
        on->driver->release_event(on->events[--on->event_count]);
    for (size_t i = 0; i < on->region_count; i++)
        if (on->regions[i].memory)
            on->driver->release_memory(on->regions[i].memory);
    if (on->queue)
        on->driver->release_queue(on->queue);
    weir_status status = on->status;
    *error = on->error;
    free(on->host);
    free(on);
    return status;
}

void bench_absorb(bench *on, bench *other)
{
    weir_error error;
    weir_status status = other ? bench_free(other, &error) : weir_no_memory(&error);
    if (going(on) && status != WEIR_OK) {
        on->status = status;
        on->error = error;
    }
}

weir_status check_driver(const subject *subject, const check *check, weir_error *error)
{
    bench *on = bench_new(subject, false);
    if (!on)
        return weir_no_memory(error);
    if (going(on))
        check->on_bench(on);
    return bench_free(on, error);
}

bool succeeded(bench *on, weir_status status)
{
    if (status != WEIR_OK)
        on->status = WEIR_FAILED;
    return status == WEIR_OK;
}

void demand(bench *on, bool holds, const char *format, ...)
{
    if (holds || !going(on))
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(on->error.message, sizeof on->error.message, format, arguments);
    va_end(arguments);
    on->status = WEIR_FAILED;
}

void skip_unless(bench *on, bool able, const char *reason)
{
    if (!able && going(on))
        on->status = skip(&on->error, reason);
}

uint32_t pattern(uint32_t seed, size_t index)
{
    uint32_t word = ((uint32_t)index + (seed << 20) + 1) * 0x9e3779b1;
    return word ^ word >> 15;
}

static size_t bytes_of(const region *region)
{
    return region->count * sizeof *region->words;
}

region *make_region(bench *on, size_t count, uint32_t seed)
{
    region *made = &on->regions[on->region_count];
    *made = (region){.words = on->host + on->region_count++ * MOST_WORDS, .count = count};
    for (size_t i = 0; i < count; i++)
        made->words[i] = pattern(seed, i);
    void *shared = on->subject->device.info->zero_copy ? made->words : NULL;
    if (going(on) && !succeeded(on, on->driver->allocate(on->context, bytes_of(made), shared,
                                                         &made->memory, &on->error)))
        made->memory = NULL;
    return made;
}

void forget(bench *on, region *region)
{
    finish(on);
    if (!on->subject->device.info->zero_copy)
        memset(region->words, 0xee, bytes_of(region));
}

static weir_event **event_room(bench *on)
{
    return on->timed ? &on->events[on->event_count] : NULL;
}

static void enqueued(bench *on, weir_status status)
{
    if (!succeeded(on, status) || !on->timed)
        return;
    demand(on, on->events[on->event_count], "a command made no event");
    on->event_count += going(on);
}

void upload_bytes(bench *on, region *to, size_t offset, size_t bytes)
{
    if (going(on))
        enqueued(on, on->driver->upload(on->queue, to->memory, offset, (char *)to->words + offset,
                                        bytes, event_room(on), &on->error));
}

void download_bytes(bench *on, region *from, size_t offset, size_t bytes)
{
    if (going(on))
        enqueued(on, on->driver->download(on->queue, (char *)from->words + offset, from->memory,
                                          offset, bytes, event_room(on), &on->error));
}

void upload(bench *on, region *to)
{
    upload_bytes(on, to, 0, bytes_of(to));
}

void download(bench *on, region *from)
{
    download_bytes(on, from, 0, bytes_of(from));
}

/* Also after a failure, since the commands before it may still be using the memory. */
void finish(bench *on)
{
    weir_error later;
    if (going(on))
        succeeded(on, on->driver->finish(on->queue, &on->error));
    else if (on->queue)
        on->driver->finish(on->queue, &later);
}

void expect_word(bench *on, const region *region, size_t index, uint32_t expected)
{
    if (going(on))
        demand(on, region->words[index] == expected, "word %zu is 0x%08x and should be 0x%08x",
               index, region->words[index], expected);
}

bool have_program(bench *on)
{
    const subject *subject = on->subject;
    skip_unless(on, subject->device.runs_programs, NO_PROGRAMS);
    if (going(on) && !on->program)
        succeeded(on, weir_engine_program(subject->engine, subject->index, checks_cl, &on->program,
                                          &on->error));
    return going(on);
}

void launch(bench *on, const char *kernel, weir_grid grid, const weir_arg *args, size_t count)
{
    if (have_program(on))
        enqueued(on, on->driver->launch(on->queue, on->program, kernel, &grid, args, count,
                                        event_room(on), &on->error));
}

weir_grid line_of(size_t work_items)
{
    return (weir_grid){.groups = {work_items / GROUP_SIZE, 1, 1}, .group_size = {GROUP_SIZE, 1, 1}};
}

void stir(bench *on, region *region, size_t count, uint32_t by)
{
    launch(on, "stir", line_of(count), ARGS(MEMORY_ARG(region), VALUE_ARG(by)));
}

void round_trip(bench *on, region *region, size_t count, uint32_t seed)
{
    for (size_t i = 0; i < region->count; i++)
        region->words[i] = pattern(seed, i);
    upload(on, region);
    stir(on, region, count, seed);
    download(on, region);
    finish(on);
    for (size_t i = 0; i < region->count; i++)
        expect_word(on, region, i, i < count ? stirred(pattern(seed, i), seed) : pattern(seed, i));
}
