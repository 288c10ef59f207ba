/* PoCL 3 to 5 loads a kernel anew for a grid that is wider than any before. If the old copy is
 * running meanwhile, it confuses the two and aborts. So there, such a launch runs alone.
 *
 * Those copies belong to the process, whichever context built the program, and a program loaded
 * from a binary does not tell which others it equals. So kernels take turns by name. */
#include <stdlib.h>
#include <string.h>

#include "opencl.h"

struct namesakes {
    namesakes *next;
    size_t users;
    pthread_mutex_t lock;
    event_list launches; /* that may still be running */
    char name[];
};

static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static namesakes *registry;

namesakes *namesakes_join(const char *name)
{
    pthread_mutex_lock(&registry_lock);
    namesakes *group = registry;
    while (group && strcmp(group->name, name) != 0)
        group = group->next;
    size_t name_size = strlen(name) + 1;
    if (!group && (group = calloc(1, sizeof *group + name_size))) {
        memcpy(group->name, name, name_size);
        pthread_mutex_init(&group->lock, NULL);
        group->next = registry;
        registry = group;
    }
    if (group)
        group->users++;
    pthread_mutex_unlock(&registry_lock);
    return group;
}

void namesakes_begin_turn(namesakes *group, bool alone)
{
    pthread_mutex_lock(&group->lock);
    event_list *list = &group->launches;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (alone) /* one by one, since their contexts differ; their queues report any error */
            clWaitForEvents(1, &list->events[i]);
        if (!alone && opencl_outcome(list->events[i]) > CL_COMPLETE)
            list->events[kept++] = list->events[i];
        else
            clReleaseEvent(list->events[i]);
    }
    list->count = kept;
}

void namesakes_end_turn(namesakes *group, cl_event launch, bool alone)
{
    if (launch && (alone || !event_list_add(&group->launches, launch)))
        clWaitForEvents(1, &launch);
    pthread_mutex_unlock(&group->lock);
}

void namesakes_leave(namesakes *group)
{
    namesakes_begin_turn(group, true); /* so that no event outlasts its context */
    namesakes_end_turn(group, NULL, true);
    pthread_mutex_lock(&registry_lock);
    if (--group->users == 0) {
        namesakes **link = &registry;
        while (*link != group)
            link = &(*link)->next;
        *link = group->next;
        pthread_mutex_destroy(&group->lock);
        free(group->launches.events);
        free(group);
    }
    pthread_mutex_unlock(&registry_lock);
}
