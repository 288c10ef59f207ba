/* Building and comparing text, the same in every locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdarg.h>

#include <weir/types.h>

/* Starts zeroed. Running out of memory sticks, so only text_finish needs checking. */
typedef struct text {
    char *data;
    size_t length, capacity;
    bool failed;
} text;

void text_add(text *text, const char *string);
void text_add_bytes(text *text, const void *bytes, size_t count);
void text_format(text *text, const char *format, ...) WEIR_PRINTF(2, 3);
void text_format_list(text *text, const char *format, va_list arguments) WEIR_PRINTF(2, 0);
/* In double quotes, escaped so that C, JSON and Graphviz all read it as one string. Control
 * characters become spaces. */
void text_add_quoted(text *text, const char *string);
/* Hands the string to the caller; NULL if memory ran out. */
char *text_finish(text *text);

/* A new string, or NULL when out of memory. */
char *format_string(const char *format, ...) WEIR_PRINTF(1, 2);

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char ascii_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline char ascii_upper(char c)
{
    return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

/* These ignore ASCII case. */
bool same_name(const char *a, const char *b);
bool starts_with(const char *string, const char *prefix);
bool contains(const char *string, const char *part);

/* This one heeds case, as the names of files do. */
bool ends_with(const char *string, const char *suffix);

/* Whether it has only those characters. False for one that is empty or NULL. */
bool made_of(const char *string, const char *characters);

/* Cuts the blanks off both ends, in place. */
char *trim(char *string);
/* The place of `word` in a list with that separator, ignoring case, or -1. */
int list_find(const char *list, char separator, const char *word);

/* Finds the likeliest meaning of a typo among the names that it is shown. */
typedef struct suggestion {
    const char *typo;
    char best[128];
    size_t distance;
    char hint[160];
} suggestion;

void suggest(suggestion *suggestion, const char *name, size_t length);
/* `; did you mean "NAME"?`, or nothing if no name was near. */
const char *suggestion_hint(suggestion *suggestion);

#endif
