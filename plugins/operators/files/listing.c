/* The names in one folder, sorted by their bytes. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "listing.h"
#include "pages.h"

static int by_name(const void *a, const void *b, void *entries)
{
    const char *names = (const char *)entries + 1;
    return strcmp(names + *(const uint32_t *)a, names + *(const uint32_t *)b);
}

static bool gather(listing *listing, DIR *folder)
{
    size_t size = 0;
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry)
            return !errno;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        size_t length = 1 + strlen(entry->d_name) + 1;
        if (size + length > listing->capacity) {
            size_t capacity = 2 * listing->capacity + 65536;
            errno = ENOMEM;
            char *grown = capacity <= UINT32_MAX
                              ? pages_grow(listing->entries, listing->capacity, capacity)
                              : NULL;
            if (!grown)
                return false;
            listing->entries = grown;
            listing->capacity = capacity;
        }
        listing->entries[size] = (char)entry->d_type;
        memcpy(listing->entries + size + 1, entry->d_name, length - 1);
        size += length;
        listing->count++;
    }
}

bool listing_read(listing *names, const char *folder)
{
    *names = (listing){0};
    DIR *opened = opendir(folder);
    if (!opened)
        return false;
    bool gathered = gather(names, opened);
    int cause = errno;
    closedir(opened);
    errno = cause;
    if (!gathered || !(names->starts = calloc(names->count + 1, sizeof *names->starts)))
        return false;
    for (size_t i = 1; i < names->count; i++)
        names->starts[i] = names->starts[i - 1] + (uint32_t)strlen(listing_name(names, i - 1)) + 2;
    qsort_r(names->starts, names->count, sizeof *names->starts, by_name, names->entries);
    return true;
}

void listing_free(listing *listing)
{
    pages_free(listing->entries, listing->capacity);
    free(listing->starts);
}
