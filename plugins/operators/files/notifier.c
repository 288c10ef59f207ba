/* Hearing of changes in folders, through inotify. */
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "notifier.h"

typedef struct watched {
    int number;
    char *path, *key;
} watched;

bool is_remote(const char *folder)
{
    static const uint32_t kinds[] = {
        NFS_SUPER_MAGIC,   SMB_SUPER_MAGIC, AFS_SUPER_MAGIC, CODA_SUPER_MAGIC,
        OCFS2_SUPER_MAGIC, V9FS_MAGIC,      0xff534d42, /* CIFS */
        0xfe534d42,                                     /* SMB 2 */
        0x65735546,                                     /* FUSE */
        0x00c36400,                                     /* Ceph */
        0x0bd00bd0,                                     /* Lustre */
        0x47504653,                                     /* GPFS */
        0x01161970,                                     /* GFS2 */
        0x786f4256,                                     /* VirtualBox */
    };
    struct statfs status;
    if (statfs(folder, &status) != 0)
        return false;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if ((uint32_t)status.f_type == kinds[i])
            return true;
    return false;
}

bool notifier_open(notifier *self)
{
    return (self->descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) >= 0;
}

/* Its place, or the one that it would have. */
static size_t place_of(const notifier *self, int number)
{
    size_t low = 0, high = self->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (self->folders[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void forget(notifier *self, size_t place)
{
    watched *folder = &self->folders[place];
    free(folder->path);
    free(folder->key);
    memmove(folder, folder + 1, (--self->count - place) * sizeof *folder);
}

bool notifier_add(notifier *self, const char *folder, const char *key)
{
    int number = inotify_add_watch(self->descriptor, folder,
                                   IN_CREATE | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_MOVE |
                                       IN_MOVE_SELF | IN_DELETE_SELF | IN_ONLYDIR | IN_EXCL_UNLINK);
    watched *grown = number < 0 ? NULL : realloc(self->folders, (self->count + 1) * sizeof *grown);
    if (!grown)
        return false;
    self->folders = grown;
    size_t place = place_of(self, number);
    if (place < self->count && grown[place].number == number)
        forget(self, place);
    memmove(grown + place + 1, grown + place, (self->count++ - place) * sizeof *grown);
    grown[place] = (watched){number, strdup(folder), strdup(key)};
    if (grown[place].path && grown[place].key)
        return true;
    forget(self, place);
    return false;
}

/* If it has only moved within the inputs, it is added again under its new name. */
static void forget_below(notifier *self, const char *folder)
{
    size_t length = strlen(folder);
    for (size_t i = self->count; i-- > 0;) {
        const char *name = self->folders[i].path;
        if (strncmp(name, folder, length) == 0 && (!name[length] || name[length] == '/')) {
            inotify_rm_watch(self->descriptor, self->folders[i].number);
            forget(self, i);
        }
    }
}

static bool interpret(notifier *self, const struct inotify_event *event, notice *next)
{
    size_t place = place_of(self, event->wd);
    next->kind = event->mask & IN_Q_OVERFLOW ? NOTICE_LOST : NOTICE_GONE;
    if (place == self->count || self->folders[place].number != event->wd)
        return next->kind == NOTICE_LOST;
    if (event->mask & IN_IGNORED)
        forget(self, place);
    if (!event->len)
        return !(event->mask & IN_ATTRIB);
    path_clear(&next->path);
    path_clear(&next->key);
    path_join(&next->path, self->folders[place].path);
    path_join(&next->key, self->folders[place].key);
    path_join(&next->path, event->name);
    path_join(&next->key, event->name);
    next->of_folder = event->mask & IN_ISDIR;
    if (next->path.too_long || next->key.too_long)
        return false;
    if (event->mask & IN_MOVED_FROM && next->of_folder)
        forget_below(self, next->path.text);
    next->kind = event->mask & IN_MOVED_TO      ? NOTICE_RENAMED
                 : event->mask & IN_CLOSE_WRITE ? NOTICE_CLOSED
                                                : NOTICE_CHANGED;
    return !(event->mask & IN_MOVED_FROM);
}

bool notifier_next(notifier *self, notice *next)
{
    while (self->descriptor >= 0) {
        if (self->next == self->size) {
            ssize_t count = read(self->descriptor, self->events, sizeof self->events);
            if (count <= 0)
                return false;
            self->next = 0;
            self->size = (size_t)count;
        }
        const struct inotify_event *event = (const void *)(self->events + self->next);
        self->next += sizeof *event + event->len;
        if (interpret(self, event, next))
            return true;
    }
    return false;
}

void notifier_close(notifier *self)
{
    if (self->descriptor >= 0)
        close(self->descriptor);
    while (self->count)
        forget(self, self->count - 1);
    free(self->folders);
    self->folders = NULL;
    self->descriptor = -1;
}
