/* Files that are waiting to have stayed unchanged for long enough. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "waitlist.h"

enum {
    MOST_WAITING = 16384
};

static int by_path(const void *a, const void *b)
{
    return strcmp(((const candidate *)a)->path, ((const candidate *)b)->path);
}

void waitlist_init(waitlist *self)
{
    *self = (waitlist){0};
    TAILQ_INIT(&self->queue);
}

candidate *waitlist_find(const waitlist *self, const char *path)
{
    candidate **found = tfind(&(candidate){.path = path}, &self->tree, by_path);
    return found ? *found : NULL;
}

candidate *waitlist_add(waitlist *self, const char *path, const char *key)
{
    size_t path_size = strlen(path) + 1, key_size = strlen(key) + 1;
    candidate *added =
        self->count < MOST_WAITING ? calloc(1, sizeof *added + path_size + key_size) : NULL;
    if (!added)
        return NULL;
    added->path = memcpy(added + 1, path, path_size);
    added->key = memcpy((char *)(added + 1) + path_size, key, key_size);
    if (!tsearch(added, &self->tree, by_path)) {
        free(added);
        return NULL;
    }
    TAILQ_INSERT_TAIL(&self->queue, added, link);
    self->count++;
    return added;
}

void waitlist_put_back(waitlist *self, candidate *file, weir_stamp stamp, double due)
{
    file->stamp = stamp;
    file->due = due;
    TAILQ_REMOVE(&self->queue, file, link);
    TAILQ_INSERT_TAIL(&self->queue, file, link);
}

void waitlist_remove(waitlist *self, candidate *file)
{
    tdelete(file, &self->tree, by_path);
    TAILQ_REMOVE(&self->queue, file, link);
    self->count--;
    free(file);
}

void waitlist_free(waitlist *self)
{
    tdestroy(self->tree, free);
}
