/* Hearing of changes in folders, through inotify. */
#ifndef FILES_NOTIFIER_H
#define FILES_NOTIFIER_H

#include <sys/inotify.h>

#include "paths.h"

typedef struct notifier {
    int descriptor;          /* to poll; -1 once closed */
    struct watched *folders; /* by their rising numbers */
    size_t count;
    _Alignas(struct inotify_event) char events[16384];
    size_t next, size;
} notifier;

typedef struct notice {
    enum {
        NOTICE_CHANGED, /* a file or a folder is new, or has been touched */
        NOTICE_CLOSED,  /* after writing */
        NOTICE_RENAMED, /* into place */
        NOTICE_GONE,    /* a folder, and nothing else is set */
        NOTICE_LOST,    /* there were too many; likewise */
    } kind;
    bool of_folder;
    path path, key;
} notice;

/* These two leave the cause of a failure in errno. */
bool notifier_open(notifier *self);
bool notifier_add(notifier *self, const char *folder, const char *key);
/* False if there is none for now. */
bool notifier_next(notifier *self, notice *next);
void notifier_close(notifier *self);

/* Whether other machines can change the folder without this one hearing of it. */
bool is_remote(const char *folder);

#endif
