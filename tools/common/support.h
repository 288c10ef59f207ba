/* Memory and values for a program that may simply end when there is no memory left. */
#ifndef COMMON_SUPPORT_H
#define COMMON_SUPPORT_H

#include <stdarg.h>
#include <stdio.h>

#include <weir/weir.h>

#include "../../plugins/common/try.h"

#define NONE SIZE_MAX /* where an index is asked for */

/* Gives back what was just allocated, or ends the program if that is NULL. */
void *certain(void *allocated) __attribute__((returns_nonnull));
/* Zeroed. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
char *new_text(const char *format, ...) WEIR_PRINTF(1, 2) __attribute__((returns_nonnull));
char *text_from(const char *format, va_list arguments) WEIR_PRINTF(1, 0);
/* Lengthens a text that may be NULL at first. */
void append_text(char **text, const char *format, ...) WEIR_PRINTF(2, 3);

/* Both take over `value`. */
void put(weir_value *record, const char *name, weir_value *value);
void add(weir_value *list, weir_value *value);

static inline double number_at(const weir_value *value, const char *path)
{
    return weir_as_real(weir_value_at(value, path));
}

static inline const char *text_at(const weir_value *value, const char *path)
{
    return weir_as_text(weir_value_at(value, path));
}

/* False if `text` is NULL. Ignores case, as names in INI files do. */
bool is_word(const char *text, const char *word);

/* Tells the user, unless --quiet was given. */
void note(const char *format, ...) WEIR_PRINTF(1, 2);
void keep_quiet(void);

#endif
