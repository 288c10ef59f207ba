/* Memory, lists and text that last until the program ends, as nearly all of an analysis must. */
#ifndef OFFLOAD_POOL_H
#define OFFLOAD_POOL_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/support.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Takes over what malloc gave. */
void *keep(void *allocated) __attribute__((returns_nonnull));
/* Frees it early, for the few things that are large. */
void give_up(const void *recent);
void *copy_of(const void *data, size_t size) __attribute__((returns_nonnull));
#define NEW(type, ...) ((type *)copy_of(&(type){__VA_ARGS__}, sizeof(type)))

/* Of pointers. Starts zeroed, and may not grow while EACH goes through it. */
#define LIST(type) \
    struct { \
        type **items; \
        size_t count; \
    }
#define PUSH(list, item) \
    ((list).items = with_room((list).items, (list).count), (list).items[(list).count] = (item), \
     (list).count++)
#define HAS(list, item) (place_of((list).items, (list).count, item) != NONE)
#define INCLUDE(list, item) (HAS(list, item) ? 0 : PUSH(list, item))
#define LAST(list) ((list).items[(list).count - 1])
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `item` */
#define EACH(item, list) \
    for (__typeof__(*(list).items) item, *item##_at = (list).items; \
         (list).count && item##_at < (list).items + (list).count && (item = *item##_at, true); \
         item##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */
void *with_room(void *items, size_t count) __attribute__((returns_nonnull));
size_t place_of(const void *items, size_t count, const void *item);

typedef LIST(const char) words;

#define WORDS(...) words_of((const char *const[]){__VA_ARGS__, NULL})
words words_of(const char *const *list);

const char *text(const char *format, ...) WEIR_PRINTF(1, 2) __attribute__((returns_nonnull));
const char *joined(words list, const char *separator);
/* As a string in C. */
const char *quoted(const char *string);
const char *lower_case(const char *name);
/* Whether a list with blanks between its words has this one. */
bool is_among(const char *word, const char *list);

static inline bool same(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

static inline bool begins(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

static inline bool is_in_name(char c)
{
    return c == '_' || c == '$' || c & 0x80 || (c >= '0' && c <= '9') ||
           ((c | 32) >= 'a' && (c | 32) <= 'z');
}

/* NULL if it cannot be read. A zero follows the bytes. `size` may be NULL. */
const char *read_whole(const char *path, size_t *size);

#endif
