/* Waiting for a GPU. Its driver would spin, which takes a core from the threads that decode. */
#ifndef DEVICES_DOZE_H
#define DEVICES_DOZE_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Nanoseconds. After the longest spin, a pause adds little to the whole wait. */
enum {
    FIRST_PAUSE = 50000,
    LONGEST_PAUSE = 500000,
    LONGEST_SPIN = 20000000,
};

typedef struct doze {
    long pause;
    int64_t spin_until; /* zero once it sleeps */
} doze;

static inline int64_t doze_clock(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static inline doze doze_begin(bool hurried)
{
    return (doze){FIRST_PAUSE, hurried ? doze_clock() + LONGEST_SPIN : 0};
}

/* Between two looks at the device. */
static inline void doze_on(doze *doze)
{
    if (doze->spin_until && doze_clock() < doze->spin_until)
        return;
    doze->spin_until = 0;
    nanosleep(&(struct timespec){.tv_nsec = doze->pause}, NULL);
    doze->pause += doze->pause < LONGEST_PAUSE ? doze->pause / 4 : 0;
}

#endif
