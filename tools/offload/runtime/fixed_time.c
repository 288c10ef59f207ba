/* Linked into the trials of a program that seeds its random numbers by the time, so that every run
 * has the same ones. */
#include <time.h>

time_t time(time_t *copy)
{
    const time_t always = 1000000000;
    if (copy)
        *copy = always;
    return always;
}
