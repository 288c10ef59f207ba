/* Time, and waiting until a moment in it. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <pthread.h>
#include <stdbool.h>

/* Monotonic seconds, which deadlines are in. */
double now(void);
/* Seconds since 1970. */
double wall_time(void);
/* That this process has used, on all its threads. */
double cpu_time(void);
/* A negative timeout never ends. */
double deadline_after(double timeout);

void condition_init(pthread_cond_t *condition);
/* False once the deadline, which may be INFINITY, has passed. */
bool condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline);

#endif
