/* Being lost, and being slow. */
#include <errno.h>
#include <time.h>

#include "faulty.h"

double faulty_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void faulty_sleep_until(double moment)
{
    struct timespec time = {.tv_sec = (time_t)moment};
    time.tv_nsec = (long)(1e9 * (moment - (double)time.tv_sec));
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) == EINTR)
        continue;
}

weir_status faulty_check(const weir_context *context, weir_error *error)
{
    if ((double)context->launches > context->settings->lost_after)
        return weir_fail(error, WEIR_FATAL, "the device is lost");
    return WEIR_OK;
}

/* Enqueueing must not wait, so a delay is only booked here, behind those of every queue. */
double faulty_occupy(weir_queue *queue, double delay)
{
    weir_context *context = queue->context;
    double now = faulty_now();
    if (delay == 0 || (double)context->launches < context->settings->slow_after ||
        now < context->opened_at + context->settings->slow_from)
        return queue->busy_until = queue->busy_until > now ? queue->busy_until : now;
    pthread_mutex_lock(&context->lock);
    double start = context->busy_until > now ? context->busy_until : now;
    queue->busy_until = context->busy_until = start + delay;
    pthread_mutex_unlock(&context->lock);
    return start;
}
