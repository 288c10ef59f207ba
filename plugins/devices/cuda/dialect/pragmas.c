/* push_macro and pop_macro, which NVRTC passes over. They keep a stage's macros to itself, and so
 * does another name for the macro, from its #undef to the pop. */
#include "words.h"

static bool is_pragma(const words *words, const word *at, const char *name)
{
    return at->token.directive == 3 && is(at, name) && is(at - 1, "pragma") &&
           at + 2 < words->all + words->count && *at[2].token.start == '"';
}

/* Or NULL. The pragma's quotation is the second word after it. */
static word *find_pop(const words *words, word *push)
{
    for (word *at = push; at < words->all + words->count; at++)
        if (is_pragma(words, at, "pop_macro") && same_token(&at[2].token, &push[2].token))
            return at;
    return NULL;
}

static bool occurs_outside(const words *words, const token *name, const word *first,
                           const word *last)
{
    EACH_WORD (at, words)
        if ((at < first || at > last) && same_token(&at->token, name))
            return true;
    return false;
}

static void rename_macro(words *words, word *push, const word *pop, int number)
{
    token name = {.start = push[2].token.start + 1, .length = push[2].token.length - 2};
    if (!occurs_outside(words, &name, push, pop))
        return;
    char suffix[16];
    snprintf(suffix, sizeof suffix, "_%d_", number);
    bool hidden = false;
    for (word *at = push; at < pop; at++) {
        if (!same_token(&at->token, &name))
            continue;
        hidden |= at->token.directive == 3 && among(at - 1, "undef define");
        if (hidden)
            surround(words, at, "", suffix);
    }
}

void rewrite_pragmas(words *words)
{
    int count = 0;
    EACH_WORD (at, words) {
        const word *pop = is_pragma(words, at, "push_macro") ? find_pop(words, at) : NULL;
        if (pop)
            rename_macro(words, at, pop, ++count);
    }
}
