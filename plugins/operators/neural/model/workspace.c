/* Memory and files that last as long as a model, and the way out when it is faulty. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "workspace.h"

enum {
    LARGEST_JSON = 100 << 20 /* bytes; safetensors sets about this limit for its header */
};

typedef struct allocation {
    struct allocation *next;
    void *object;
    void (*release)(void *object);
} allocation;

char *printable(char *text)
{
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = '?';
    return text;
}

void refuse(workspace *space, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    weir_fail(space->error, WEIR_INVALID, "%s", printable(message));
    longjmp(space->escape, 1);
}

void adopt(workspace *space, void *object, void (*release)(void *object))
{
    allocation *added = object ? malloc(sizeof *added) : NULL;
    if (!added) {
        if (object)
            release(object);
        refuse(space, "there is not memory enough for it");
    }
    *added = (allocation){space->allocations, object, release};
    space->allocations = added;
}

void *allocate(workspace *space, size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    adopt(space, memory, free);
    return memory;
}

char *format_text(workspace *space, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    text = vasprintf(&text, format, arguments) < 0 ? NULL : text;
    va_end(arguments);
    adopt(space, text, free);
    return text;
}

static void unmap(void *object)
{
    const mapping *mapped = object;
    munmap(mapped->start, mapped->size);
}

void *reserve(workspace *space, size_t size)
{
    mapping *mapped = allocate(space, 1, sizeof *mapped);
    *mapped = (mapping){mmap(NULL, size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
                        size, NULL};
    adopt(space, mapped->start == MAP_FAILED ? NULL : mapped, unmap);
    return mapped->start;
}

const uint8_t *map_file(workspace *space, const char *path, bool optional, size_t *size)
{
    mapping *mapped = allocate(space, 1, sizeof *mapped);
    struct stat status;
    if (stat(path, &status) != 0) {
        if (optional && errno == ENOENT)
            return NULL;
        refuse(space, "cannot read %s: %m", path);
    }
    if (!S_ISREG(status.st_mode) || !status.st_size)
        refuse(space, "%s is empty, or no regular file", path);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        refuse(space, "cannot read %s: %m", path);
    *size = mapped->size = (size_t)status.st_size;
    mapped->start = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (mapped->start == MAP_FAILED)
        refuse(space, "cannot read %s: %m", path);
    adopt(space, mapped, unmap);
    mapped->next = space->files;
    space->files = mapped;
    return mapped->start;
}

static void free_value(void *value)
{
    weir_value_free(value);
}

const weir_value *parse_json(workspace *space, const uint8_t *text, size_t size, const char *path)
{
    if (size > LARGEST_JSON)
        refuse(space, "%s has more than %d MiB of JSON", path, LARGEST_JSON >> 20);
    weir_value *value = weir_from_json((const char *)text, size);
    if (!value)
        refuse(space, "%s is damaged: its JSON cannot be read", path);
    adopt(space, value, free_value);
    return value;
}

const weir_value *read_json(workspace *space, const char *path)
{
    size_t size;
    const uint8_t *text = map_file(space, path, true, &size);
    return text ? parse_json(space, text, size, path) : NULL;
}

void workspace_free(workspace *space)
{
    while (space->allocations) {
        allocation *first = space->allocations;
        space->allocations = first->next;
        first->release(first->object);
        free(first);
    }
}
