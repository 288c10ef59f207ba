/* Opening the device, when a loop first needs it. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <weir/weir.h>

#include "inside.h"

enum {
    HUGE_PAGE = 2 << 20,
    SIGNALS = 32
};

offload_device offload_the_device;
static offload_device *const device = &offload_the_device;
static weir_engine *engine; /* never freed, since the end of the process is quicker */

/* One program for the loops from `first` to before `end`. */
static weir_status build(size_t index, offload_loop *first, const offload_loop *end,
                         weir_error *error)
{
    char *source;
    int on_cpu = device->opened.info->type == WEIR_CPU;
    if (asprintf(&source, "#define ON_CPU %d\n%s", on_cpu, offload_common_kernels) < 0)
        return weir_no_memory(error);
    for (const offload_loop *loop = first; loop < end; loop++) {
        char *start = source;
        int length = asprintf(&source, "%s%s", start, loop->kernels);
        free(start);
        if (length < 0)
            return weir_no_memory(error);
    }
    weir_program *program;
    weir_status status = weir_engine_program(engine, index, source, &program, error);
    free(source);
    for (offload_loop *loop = first; loop < end && status == WEIR_OK; loop++)
        loop->program = program;
    return status;
}

/* Together is much quicker. If the compiler refuses that, each loop answers for itself. */
static weir_status build_all(size_t index, weir_error *error)
{
    offload_loop *end = offload_loops;
    while (end->name)
        end++;
    weir_status status = build(index, offload_loops, end, error);
    if (status != WEIR_INVALID)
        return status;
    for (offload_loop *loop = offload_loops; loop < end; loop++) {
        char *cause;
        if ((status = build(index, loop, loop + 1, error)) == WEIR_OK)
            continue;
        if (status != WEIR_INVALID)
            return status;
        if (asprintf(&cause, OFFLOAD_UNBUILT ": %s", error->message) < 0)
            return weir_no_memory(error);
        loop->unbuilt = cause;
    }
    return WEIR_OK;
}

static bool set_up(weir_error *error)
{
    const char *named = getenv("WEIR_DEVICE");
    const char *spec = named && *named ? named : offload_default_device;
    weir_opened_device *opened = &device->opened;
    size_t index;
    opened->size = sizeof *opened;
    return !weir_engine_new(NULL, &engine, error) &&
           !weir_engine_choose_device(engine, spec, &index, error) &&
           !weir_engine_open_device(engine, index, opened, error) && !build_all(index, error) &&
           !opened->driver->create_queue(opened->context, false, &device->queue, error);
}

/* Drivers replace the handlers of signals, their threads would take the program's signals, and some
 * draw on rand(). */
static bool set_up_politely(weir_error *error)
{
    struct sigaction actions[SIGNALS];
    sigset_t all, mask;
    LIBC(sigfillset)(&all);
    pthread_sigmask(SIG_BLOCK, &all, &mask);
    for (int number = 1; number < SIGNALS; number++)
        LIBC(sigaction)(number, NULL, &actions[number]);
    static char own_state[128];
    char *random_state = LIBC(initstate)(1, own_state, sizeof own_state);
    bool is_ready = set_up(error);
    LIBC(setstate)(random_state);
    for (int number = 1; number < SIGNALS; number++)
        LIBC(sigaction)(number, &actions[number], NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return is_ready;
}

bool offload_open(void)
{
    static pid_t owner;
    if (!owner) {
        owner = LIBC(getpid)();
        device->is_ready = set_up_politely(&device->error);
    } else if (device->is_ready && owner != LIBC(getpid)()) {
        device->is_ready = false;
        weir_fail(&device->error, WEIR_FATAL, "the device belongs to the parent process");
    }
    return device->is_ready && !device->has_failed;
}

bool offload_went_well(weir_status status)
{
    device->has_failed |= status != WEIR_OK;
    return status == WEIR_OK;
}

bool offload_finish(void)
{
    const weir_driver *driver = device->opened.driver;
    weir_error later;
    if (driver->size > offsetof(weir_driver, hurry) && driver->hurry)
        driver->hurry(device->queue);
    return offload_went_well(
        driver->finish(device->queue, device->has_failed ? &later : &device->error));
}

/* Faults on small pages would cost more than the copy that causes them. */
void *offload_pages(size_t bytes)
{
    void *pages;
    if (posix_memalign(&pages, bytes < HUGE_PAGE ? PAGE : HUGE_PAGE, bytes) != 0)
        return NULL;
    if (bytes >= HUGE_PAGE)
        LIBC(madvise)(pages, bytes, MADV_HUGEPAGE);
    return pages;
}

weir_memory *offload_allocate(size_t bytes, void **host)
{
    const weir_opened_device *opened = &device->opened;
    weir_memory *memory = NULL;
    weir_error ignored; /* the loop stays on the host, and its log says why */
    *host = NULL;
    if (bytes > opened->info->max_buffer ||
        (opened->info->zero_copy && !(*host = offload_pages(bytes))))
        return NULL;
    if (opened->driver->allocate(opened->context, bytes, *host, &memory, &ignored) == WEIR_OK)
        return memory;
    free(*host);
    return *host = NULL;
}

void offload_free(weir_memory *memory, void *host)
{
    if (memory)
        device->opened.driver->release_memory(memory);
    free(host);
}
