/* Time, and waiting until a moment in it. */
#include <math.h>
#include <time.h>

#include "base/clock.h"

static double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double now(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

double wall_time(void)
{
    return seconds_on(CLOCK_REALTIME);
}

double cpu_time(void)
{
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

double deadline_after(double timeout)
{
    return timeout < 0 || timeout > 1e9 ? INFINITY : now() + timeout;
}

void condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline)
{
    if (isinf(deadline))
        return pthread_cond_wait(condition, mutex) == 0;
    struct timespec time = {.tv_sec = (time_t)deadline};
    time.tv_nsec = (long)((deadline - (double)time.tv_sec) * 1e9);
    return pthread_cond_timedwait(condition, mutex, &time) == 0;
}
