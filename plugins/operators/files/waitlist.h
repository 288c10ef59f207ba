/* Files that are waiting to have stayed unchanged for long enough. */
#ifndef FILES_WAITLIST_H
#define FILES_WAITLIST_H

#include <sys/queue.h>

#include "paths.h"

typedef struct candidate {
    TAILQ_ENTRY(candidate) link;
    const char *path, *key;
    weir_stamp stamp;
    double due;
    bool from_start; /* it was there when the watch began */
} candidate;

/* All wait equally long, so the order in which they are put back is that in which they are due. */
typedef struct waitlist {
    TAILQ_HEAD(, candidate) queue;
    void *tree;
    size_t count;
} waitlist;

void waitlist_init(waitlist *self);
candidate *waitlist_find(const waitlist *self, const char *path);
/* NULL if the list is full, or out of memory. */
candidate *waitlist_add(waitlist *self, const char *path, const char *key);
void waitlist_put_back(waitlist *self, candidate *file, weir_stamp stamp, double due);
void waitlist_remove(waitlist *self, candidate *file);
void waitlist_free(waitlist *self);

static inline candidate *waitlist_first(const waitlist *self)
{
    return TAILQ_FIRST(&self->queue);
}

#endif
