/* A program as words that can be edited. It has not been through the preprocessor, so the code is
 * one chain of words, and the body of each macro is another. */
#ifndef WORDS_H
#define WORDS_H

#include <stdio.h>

#include "../../../common/token.h"

typedef struct word {
    token token;
    struct word *previous, *next; /* in its chain, at whose ends is `nothing` */
    struct word *partner;         /* of a bracket, or else `nothing` */
    struct word *macro;           /* the name of the one that it is in the body of, or NULL */
    struct word *body;            /* of the macro that this name is being defined as, or NULL */
    char *instead;                /* what is written for it, if it has been edited */
} word;

typedef struct words {
    const char *source;
    word *all; /* in the order of the source, without the text of #error */
    size_t count;
    word nothing; /* is empty, and its own neighbour and partner */
    bool out_of_memory;
} words;

// NOLINTNEXTLINE(bugprone-macro-parentheses): `at` is being declared
#define EACH_WORD(at, words) for (word *at = (words)->all; at < (words)->all + (words)->count; at++)

/* words.c. False when out of memory. Either way, the words are to be freed. */
bool words_read(words *words, const char *source);
void words_write(const words *words, FILE *out);
void words_free(words *words);

void replace(words *words, word *word, const char *text);
void surround(words *words, word *word, const char *before, const char *after);

static inline bool exists(const word *word)
{
    return word->token.length;
}

static inline bool is(const word *word, const char *text)
{
    return token_is(&word->token, text);
}

static inline bool among(const word *word, const char *texts)
{
    return token_among(&word->token, texts);
}

static inline bool is_name(const word *word)
{
    return word->token.kind == TOKEN_NAME;
}

/* The next word, passing over what this one opens. */
static inline word *beyond(const word *word)
{
    return word->partner->token.start > word->token.start ? word->partner->next : word->next;
}

/* Names, each as some word that spells it. */
typedef struct names {
    const word **list;
    size_t count;
} names;

bool names_have(const names *names, const word *name);
void names_add(words *words, names *names, const word *name);
/* The macros whose bodies pass a test, which may depend on those found so far. */
names find_macros(words *words, bool (*test)(const word *body, const names *found));

/* casts.c. `macros` has every definition. */
bool is_callable(const word *name);
bool follows_cast(words *words, const names *macros, const word *bracket);

/* The rewrites, a file each. */
void rewrite_literals(words *words);
void rewrite_local_memory(words *words);
void rewrite_pragmas(words *words);
void rewrite_swizzles(words *words);

#endif
