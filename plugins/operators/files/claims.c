/* The output names that a run has used: a hash table over a log of "name\0owner\0" records. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "claims.h"
#include "pages.h"

enum {
    RECORD_ALIGNMENT = 8,
    LARGEST_RECORD = 2 * PATH_MAX,
    SPILL_SIZE = 1 << 20,
};

typedef struct slot {
    uint32_t hash;
    uint32_t record; /* its offset over RECORD_ALIGNMENT, plus one; 0 in an empty slot */
} slot;

/* Not in the table, since a name's hash changes when its folder is made. */
typedef struct reservation {
    struct reservation *next;
    const char *name, *stage;
} reservation;

struct claims {
    reservation *reserved;

    pthread_mutex_t lock;
    slot *slots;
    size_t count, capacity; /* a power of two */
    path folder;            /* the last that was found, since most names follow one in the same */
    uint64_t folder_number;

    FILE *spill; /* the log up to `spilled`; where none can be written, it all stays in `recent` */
    size_t spilled;
    char *recent;
    size_t recent_size, recent_capacity;
};

void *claims_create(void)
{
    claims *claims = calloc(1, sizeof *claims);
    if (claims)
        pthread_mutex_init(&claims->lock, NULL);
    return claims;
}

void claims_destroy(void *object)
{
    claims *claims = object;
    for (reservation *first; (first = claims->reserved); free(first))
        claims->reserved = first->next;
    if (claims->spill)
        fclose(claims->spill);
    pthread_mutex_destroy(&claims->lock);
    free(claims->recent);
    pages_free(claims->slots, claims->capacity * sizeof(slot));
    free(claims);
}

void claims_lock(claims *claims)
{
    pthread_mutex_lock(&claims->lock);
}

void claims_unlock(claims *claims)
{
    pthread_mutex_unlock(&claims->lock);
}

static bool find_folder(claims *claims, const char *name)
{
    size_t length = (size_t)(base_name(name) - name);
    path *folder = &claims->folder;
    if (claims->folder_number && folder->length == length && !memcmp(folder->text, name, length))
        return true;
    struct stat status;
    path_clear(folder);
    path_add(folder, name, length);
    claims->folder_number = stat(length ? folder->text : ".", &status) == 0 ? status.st_ino : 0;
    return claims->folder_number;
}

/* The same for spellings that may be one file: through a link to its folder, or in another case on
 * a file system that ignores case. */
static uint32_t hash_name(claims *claims, const char *name)
{
    name = find_folder(claims, name) ? base_name(name) : name;
    uint64_t hash = claims->folder_number;
    for (; *name; name++)
        hash = (hash ^ hash >> 29 ^ ((unsigned char)*name | 0x20U)) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(hash >> 32);
}

static bool same_output(const char *a, const char *b)
{
    struct stat first, second;
    return strcmp(a, b) == 0 ||
           (lstat(a, &first) == 0 && lstat(b, &second) == 0 && same_file(&first, &second));
}

/* `room` holds LARGEST_RECORD zeros, and two more. */
static const char *read_record(const claims *claims, const slot *slot, char *room)
{
    size_t offset = (size_t)(slot->record - 1) * RECORD_ALIGNMENT;
    if (offset >= claims->spilled)
        return claims->recent + (offset - claims->spilled);
    return pread(fileno(claims->spill), room, LARGEST_RECORD, (off_t)offset) > 0 ? room : NULL;
}

bool claims_find(claims *claims, const char *name, path *owner)
{
    if (!claims->count)
        return false;
    uint32_t hash = hash_name(claims, name);
    size_t mask = claims->capacity - 1;
    for (size_t i = hash & mask; claims->slots[i].record; i = (i + 1) & mask) {
        if (claims->slots[i].hash != hash)
            continue;
        char room[LARGEST_RECORD + 2] = "";
        const char *record = read_record(claims, &claims->slots[i], room);
        if (!record || same_output(record, name)) {
            *owner = (path){0};
            path_join(owner, record ? record + strlen(record) + 1 : "an earlier input");
            return true;
        }
    }
    return false;
}

static void insert(slot *slots, size_t capacity, slot added)
{
    size_t i = added.hash & (capacity - 1);
    while (slots[i].record)
        i = (i + 1) & (capacity - 1);
    slots[i] = added;
}

static bool grow_table(claims *claims)
{
    size_t capacity = claims->capacity ? 2 * claims->capacity : 1024;
    slot *slots = pages_grow(NULL, 0, capacity * sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < claims->capacity; i++)
        if (claims->slots[i].record)
            insert(slots, capacity, claims->slots[i]);
    pages_free(claims->slots, claims->capacity * sizeof(slot));
    claims->slots = slots;
    claims->capacity = capacity;
    return true;
}

static bool spill(claims *claims)
{
    if (!claims->spill && !(claims->spill = tmpfile()))
        return false;
    if (pwrite(fileno(claims->spill), claims->recent, claims->recent_size,
               (off_t)claims->spilled) != (ssize_t)claims->recent_size)
        return false;
    claims->spilled += claims->recent_size;
    claims->recent_size = 0;
    return true;
}

static bool make_room(claims *claims, size_t size)
{
    if (claims->recent_size + size <= claims->recent_capacity ||
        (claims->recent_size >= SPILL_SIZE / 2 && spill(claims)))
        return true;
    size_t capacity = 2 * claims->recent_capacity + size;
    char *grown = realloc(claims->recent, capacity);
    if (!grown)
        return false;
    claims->recent = grown;
    claims->recent_capacity = capacity;
    return true;
}

bool claims_add(claims *claims, const char *name, const char *owner)
{
    size_t name_size = strlen(name) + 1, owner_length = strnlen(owner, PATH_MAX - 1);
    size_t size =
        (name_size + owner_length + RECORD_ALIGNMENT) / RECORD_ALIGNMENT * RECORD_ALIGNMENT;
    size_t number = (claims->spilled + claims->recent_size) / RECORD_ALIGNMENT + 1;
    if (number > UINT32_MAX || !make_room(claims, size) ||
        (4 * claims->count >= 3 * claims->capacity && !grow_table(claims)))
        return false;
    char *record = memset(claims->recent + claims->recent_size, 0, size);
    memcpy(mempcpy(record, name, name_size), owner, owner_length);
    claims->recent_size += size;
    insert(claims->slots, claims->capacity, (slot){hash_name(claims, name), (uint32_t)number});
    claims->count++;
    return true;
}

bool claims_reserve(claims *claims, const char *name, const char *stage)
{
    reservation *added = malloc(sizeof *added);
    if (added) {
        *added = (reservation){claims->reserved, name, stage};
        claims->reserved = added;
    }
    return added;
}

const char *claims_reserver(const claims *claims, const char *name)
{
    for (const reservation *at = claims->reserved; at; at = at->next)
        if (same_output(at->name, name))
            return at->stage;
    return NULL;
}
