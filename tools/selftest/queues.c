/* Checks of a driver's queues: their order, their threads and their events. */
#include <pthread.h>
#include <string.h>

#include "bench.h"

enum {
    TURNS = 24,
    THREADS = 4,
};

/* Nothing waits until the end, and each launch's argument is gone before it need have run. */
void check_order(bench *on)
{
    region *region = make_region(on, 2 * GROUP_SIZE, 1);
    upload(on, region);
    for (uint32_t turn = 0; turn < TURNS; turn++)
        stir(on, region, region->count, turn);
    download(on, region);
    finish(on);
    for (size_t i = 0; i < region->count; i++) {
        uint32_t word = pattern(1, i);
        for (uint32_t turn = 0; turn < TURNS; turn++)
            word = stirred(word, turn);
        expect_word(on, region, i, word);
    }
}

/* After `finish`, another queue sees all that the first did. */
void check_queues(bench *on)
{
    region *region = make_region(on, 2 * GROUP_SIZE, 1);
    upload(on, region);
    stir(on, region, region->count, 5);
    forget(on, region);
    if (!going(on))
        return;
    bench *other = bench_new(on->subject, false);
    if (other) {
        stir(other, region, region->count, 7);
        download(other, region);
    }
    bench_absorb(on, other);
    for (size_t i = 0; i < region->count; i++)
        expect_word(on, region, i, stirred(stirred(pattern(1, i), 5), 7));
}

typedef struct worker {
    pthread_t thread;
    const subject *subject;
    uint32_t number;
    bench *bench;
} worker;

static void *work(void *given)
{
    worker *self = given;
    bench *on = self->bench = bench_new(self->subject, false);
    region *region = on ? make_region(on, TURNS * GROUP_SIZE, 0) : NULL;
    for (uint32_t turn = 1; region && turn <= TURNS; turn++)
        round_trip(on, region, turn * GROUP_SIZE, turn * THREADS + self->number);
    return NULL;
}

/* One kernel on several queues at once, with other arguments on each, and grids that grow. What the
 * threads make is released by this one. */
void check_threads(bench *on)
{
    skip_unless(on, !on->subject->device.info->one_thread, "the device takes one thread");
    if (!have_program(on))
        return;
    worker workers[THREADS];
    uint32_t started = 0;
    for (; started < THREADS; started++) {
        workers[started] = (worker){.subject = on->subject, .number = started};
        int code = pthread_create(&workers[started].thread, NULL, work, &workers[started]);
        demand(on, code == 0, "cannot start a thread: %s", strerror(code));
        if (code)
            break;
    }
    for (uint32_t i = 0; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        bench_absorb(on, workers[i].bench);
    }
}

static void time_commands(bench *on)
{
    region *region = make_region(on, GROUP_SIZE, 1);
    upload(on, region);
    if (on->subject->device.runs_programs)
        stir(on, region, region->count, 1);
    download(on, region);
    finish(on);
    for (size_t i = 0; i < on->event_count && going(on); i++) {
        double start = -1, end = -1;
        skip_unless(on, on->driver->time_event(on->events[i], &start, &end),
                    "the driver's events tell no time");
        demand(on, 0 <= start && start <= end && end < 3600,
               "command %zu is said to have run from %g to %g seconds after it was enqueued", i + 1,
               start, end);
    }
}

void check_events(bench *on)
{
    bench *timed = bench_new(on->subject, true);
    if (timed)
        time_commands(timed);
    bench_absorb(on, timed);
}
