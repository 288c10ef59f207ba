/* How much of the machine this process may use, and the threads that use it. */
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"
#include "base/memory.h"

size_t usable_cores(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return (size_t)CPU_COUNT(&cores);
    return (size_t)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

uint64_t usable_memory(void)
{
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    size_t size;
    char *text = read_file("/sys/fs/cgroup/memory.max", 64, &size);
    uint64_t limit = text ? strtoull(text, NULL, 10) : 0; /* "max" reads as 0 */
    free(text);
    return limit ? MIN(limit, installed) : installed;
}

int start_quiet_thread(pthread_t *thread, void *(*function)(void *), void *argument)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF};
    sigset_t blocked, previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < LENGTH(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    int failure = pthread_create(thread, NULL, function, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return failure;
}
