/* Building and comparing text, the same in every locale. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static bool reserve(text *text, size_t more)
{
    if (!text->failed && text->length + more >= text->capacity) {
        size_t capacity = 2 * (text->length + more) + 64;
        char *data = realloc(text->data, capacity);
        text->failed = !data;
        if (data) {
            text->data = data;
            text->capacity = capacity;
        }
    }
    return !text->failed;
}

void text_add_bytes(text *text, const void *bytes, size_t count)
{
    if (!reserve(text, count))
        return;
    if (count)
        memcpy(text->data + text->length, bytes, count);
    text->length += count;
    text->data[text->length] = '\0';
}

void text_add(text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_format_list(text *text, const char *format, va_list arguments)
{
    char *string;
    if (vasprintf(&string, format, arguments) < 0) {
        text->failed = true;
        return;
    }
    text_add(text, string);
    free(string);
}

void text_format(text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, format, arguments);
    va_end(arguments);
}

void text_add_quoted(text *text, const char *string)
{
    text_add(text, "\"");
    for (; *string; string++) {
        if (*string == '"' || *string == '\\')
            text_add(text, "\\");
        text_add_bytes(text, (unsigned char)*string < ' ' ? " " : string, 1);
    }
    text_add(text, "\"");
}

char *text_finish(text *text)
{
    text_add(text, "");
    if (!text->failed)
        return text->data;
    free(text->data);
    return NULL;
}

char *format_string(const char *format, ...)
{
    char *string;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : string;
}

bool starts_with(const char *string, const char *prefix)
{
    for (; *prefix; string++, prefix++)
        if (ascii_lower(*string) != ascii_lower(*prefix))
            return false;
    return true;
}

bool same_name(const char *a, const char *b)
{
    return starts_with(a, b) && strlen(a) == strlen(b);
}

bool contains(const char *string, const char *part)
{
    for (; *string; string++)
        if (starts_with(string, part))
            return true;
    return false;
}

bool ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string), end = strlen(suffix);
    return length >= end && strcmp(string + length - end, suffix) == 0;
}

bool made_of(const char *string, const char *characters)
{
    return string && *string && !string[strspn(string, characters)];
}

char *trim(char *string)
{
    while (is_blank(*string))
        string++;
    size_t length = strlen(string);
    while (length && is_blank(string[length - 1]))
        string[--length] = '\0';
    return string;
}

int list_find(const char *list, char separator, const char *word)
{
    for (int index = 0; list && *list; index++) {
        const char *end = strchrnul(list, separator);
        if ((size_t)(end - list) == strlen(word) && starts_with(list, word))
            return index;
        list = *end ? end + 1 : end;
    }
    return -1;
}

enum {
    LONGEST_TYPO = 64
};

/* Insertions, deletions, changes and swaps of neighbours each count one. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char cost[LONGEST_TYPO + 1][LONGEST_TYPO + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i && j) {
                bool differ = ascii_lower(a[i - 1]) != ascii_lower(b[j - 1]);
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1U;
                best = MIN(best, (size_t)cost[i - 1][j - 1] + differ);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_length][b_length];
}

void suggest(suggestion *suggestion, const char *name, size_t length)
{
    size_t typo_length = strlen(suggestion->typo);
    if (length > LONGEST_TYPO || typo_length > LONGEST_TYPO)
        return;
    size_t distance = edit_distance(suggestion->typo, typo_length, name, length);
    bool near = 2 * distance <= MAX(typo_length, length);
    if (near && (!suggestion->best[0] || distance < suggestion->distance)) {
        snprintf(suggestion->best, sizeof suggestion->best, "%.*s", (int)length, name);
        suggestion->distance = distance;
    }
}

const char *suggestion_hint(suggestion *suggestion)
{
    if (suggestion->best[0])
        snprintf(suggestion->hint, sizeof suggestion->hint, "; did you mean \"%s\"?",
                 suggestion->best);
    return suggestion->hint;
}
