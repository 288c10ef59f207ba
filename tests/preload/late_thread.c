/* Preloaded, this holds up one of the engine's threads at its start, as a busy machine may.
 * LATE_THREAD says which, counting from 0. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DELAY = 300000, /* microseconds */
};

typedef void *thread_function(void *);

static thread_function *held_up;

static void *start_late(void *argument)
{
    usleep(DELAY);
    return held_up(argument);
}

static int is_late(thread_function *function)
{
    static atomic_long started;
    Dl_info place;
    const char *late = getenv("LATE_THREAD");
    return late && dladdr((void *)function, &place) && strstr(place.dli_fname, "libweir") &&
           started++ == strtol(late, NULL, 10);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int pthread_create(pthread_t *thread,
                                                          const pthread_attr_t *attributes,
                                                          thread_function *function, void *argument)
{
    __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
    if (is_late(function)) {
        held_up = function;
        function = start_late;
    }
    return real(thread, attributes, function, argument);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
