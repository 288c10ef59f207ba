/* Linked into the original for its profile: notes the stack at every tick of processor time, as a
 * list of addresses that ends with 0, in the file that WEIR_OFFLOAD_SAMPLES names. */
#include <execinfo.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#include "libc.h"

enum {
    DEPTH = 24,
    OWN_FRAMES = 2, /* the handler's, and the signal's */
    MOST_SAMPLES = 50000,
    MICROSECONDS = 4000,
};

static void *stacks[MOST_SAMPLES][DEPTH];
static atomic_int count;
static __typeof__(&backtrace) trace;

static void take_sample(int number)
{
    int place = count++;
    (void)number;
    if (place < MOST_SAMPLES)
        trace(stacks[place], DEPTH);
}

__attribute__((constructor)) static void start_sampling(void)
{
    void *first[1];
    trace = LIBC(backtrace);
    trace(first, 1); /* it loads a library the first time, which a handler must not */
    struct sigaction action = {.sa_handler = take_sample, .sa_flags = SA_RESTART};
    LIBC(sigaction)(SIGPROF, &action, NULL);
    LIBC(setitimer)(ITIMER_PROF, &(struct itimerval){{0, MICROSECONDS}, {0, MICROSECONDS}}, NULL);
}

/* An outer frame's address is that after its call, which may be on the next line. */
__attribute__((destructor)) static void write_samples(void)
{
    LIBC(setitimer)(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    const char *path = getenv("WEIR_OFFLOAD_SAMPLES");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (!file)
        return;
    for (int i = 0; i < count && i < MOST_SAMPLES; i++) {
        for (int frame = OWN_FRAMES; frame < DEPTH && stacks[i][frame]; frame++)
            fprintf(file, "%lx\n", (unsigned long)stacks[i][frame] - (frame > OWN_FRAMES));
        fputs("0\n", file);
    }
    fclose(file);
}
