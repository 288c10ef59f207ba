/* Telling whether an existing file is one of the inputs. */
#include <stdlib.h>
#include <string.h>

#include "guard.h"
#include "pages.h"

void guard_init(guard *guard, const weir_engine *engine, input_test is_input)
{
    guard->engine = engine;
    guard->is_input = is_input;
    pthread_mutex_init(&guard->lock, NULL);
}

void guard_free(guard *guard)
{
    pthread_mutex_destroy(&guard->lock);
    pages_free(guard->identities, guard->capacity * sizeof(uint64_t));
}

/* Exact within one file system; across two, a chance match only spares a file. */
static uint64_t identity(const struct stat *status)
{
    return status->st_ino + status->st_dev * UINT64_C(0x9e3779b97f4a7c15);
}

static int ascending(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static bool add(guard *guard, const struct stat *status)
{
    if (guard->count == guard->capacity) {
        size_t capacity = 2 * guard->capacity + 1024;
        uint64_t *grown = pages_grow(guard->identities, guard->capacity * sizeof *grown,
                                     capacity * sizeof *grown);
        if (!grown)
            return false;
        guard->identities = grown;
        guard->capacity = capacity;
    }
    guard->identities[guard->count++] = identity(status);
    return true;
}

/* Both a link and what it leads to are inputs. */
static weir_status note_file(void *user, finding finding, const char *path, label label)
{
    (void)label;
    const guard *guard = user;
    struct stat status;
    if (finding == FOUND_STANDARD)
        return fstat(0, &status) != 0 || add(user, &status) ? WEIR_OK : WEIR_FATAL;
    if (!guard->is_input(guard->engine, finding, path) || lstat(path, &status) != 0)
        return WEIR_OK;
    bool noted = add(user, &status);
    if (S_ISLNK(status.st_mode) && stat(path, &status) == 0)
        noted &= add(user, &status);
    return noted ? WEIR_OK : WEIR_FATAL;
}

static weir_status compare_folder(void *folder, const char *name, label label)
{
    (void)label;
    struct stat status;
    return stat(name, &status) == 0 && same_file(&status, folder) ? WEIR_END : WEIR_OK;
}

static weir_status compare_watched(void *place, const char *name, label label)
{
    (void)label;
    char *root = realpath(name, NULL);
    const char *const *folders = place;
    bool covered = root && is_within(folders[0], root) &&
                   !(folders[1] && is_within(folders[1], root) && strcmp(folders[1], root) != 0);
    free(root);
    return covered ? WEIR_END : WEIR_OK;
}

bool guard_watches(const guard *guard, const inputs *inputs, const char *name)
{
    if (!guard->is_input(guard->engine, FOUND_FILE, name))
        return false;
    weir_error error;
    char *folders[2] = {NULL, inputs->avoided[0] ? realpath(inputs->avoided[0], NULL) : NULL};
    for (path above = folder_of(name);
         !(folders[0] = realpath(above.text, NULL)) && above.length > 1;)
        above = folder_of(above.text);
    bool covered = folders[0] && inputs_each(inputs, compare_watched, folders, &error) != WEIR_OK;
    free(folders[0]);
    free(folders[1]);
    return covered;
}

bool guard_covers(guard *guard, const inputs *inputs, const char *path)
{
    weir_error error;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return inputs_each(inputs, compare_folder, &status, &error) != WEIR_OK;
    if (lstat(path, &status) != 0)
        return false;

    pthread_mutex_lock(&guard->lock);
    if (!guard->built) {
        guard->incomplete = inputs_walk(inputs, note_file, guard, &error) != WEIR_OK;
        if (guard->count)
            qsort(guard->identities, guard->count, sizeof *guard->identities, ascending);
        guard->built = true;
    }
    pthread_mutex_unlock(&guard->lock);
    uint64_t wanted = identity(&status);
    return guard->incomplete || (guard->count && bsearch(&wanted, guard->identities, guard->count,
                                                         sizeof wanted, ascending));
}
