/* Memory and files that last as long as a model, and the way out when it is faulty. */
#ifndef NEURAL_WORKSPACE_H
#define NEURAL_WORKSPACE_H

#include <setjmp.h>

#include <weir/value.h>

typedef struct mapping {
    void *start;
    size_t size;
    const struct mapping *next;
} mapping;

/* Owns memory that is freed all at once. Whoever works in one sets `escape`; a fault in the model,
 * or a lack of memory, fills in `error` and jumps there. */
typedef struct workspace {
    struct allocation *allocations;
    const mapping *files; /* that map_file gave, the latest first */
    jmp_buf escape;
    weir_error *error;
} workspace;

/* Takes the control characters out of text that comes from a file. */
char *printable(char *text);
_Noreturn void refuse(workspace *space, const char *format, ...) WEIR_PRINTF(2, 3);
/* Zeroed. */
void *allocate(workspace *space, size_t count, size_t size);
/* Likewise, but only the pages that are written take memory. */
void *reserve(workspace *space, size_t size);
char *format_text(workspace *space, const char *format, ...) WEIR_PRINTF(2, 3);
/* Mapped, and so read only as far as it is used. NULL for a missing one that is `optional`. */
const uint8_t *map_file(workspace *space, const char *path, bool optional, size_t *size);
/* Takes over an object, to be released with the rest. */
void adopt(workspace *space, void *object, void (*release)(void *object));
const weir_value *parse_json(workspace *space, const uint8_t *text, size_t size, const char *path);
/* NULL for a missing file. */
const weir_value *read_json(workspace *space, const char *path);
void workspace_free(workspace *space);

#endif
