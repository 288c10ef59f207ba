/* Monotonic time, and waiting until a moment in it. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <pthread.h>
#include <stdbool.h>

/* Seconds. */
double now(void);
/* A negative timeout never ends. */
double deadline_after(double timeout);

void condition_init(pthread_cond_t *condition);
/* False once the deadline, which may be INFINITY, has passed. */
bool condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline);

#endif
