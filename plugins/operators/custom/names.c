/* Finding the names in a user's code that could clash with ours, with no list of ours to keep. */
#include <stdlib.h>
#include <string.h>

#include "names.h"

bool names_have(const names *names, const token *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (same_token(&names->list[i], name))
            return true;
    return false;
}

static void add_name(names *names, const token *name)
{
    if (name->kind != TOKEN_NAME || names_have(names, name))
        return;
    token *longer = realloc(names->list, (names->count + 1) * sizeof *longer);
    names->out_of_memory |= !longer;
    if (longer) {
        names->list = longer;
        longer[names->count++] = *name;
    }
}

static bool is_opencl_macro(const token *name)
{
    token prefix = {name->start, (int)strcspn(name->start, "_"), TOKEN_NAME, 0};
    return token_among(name, "INFINITY MAXFLOAT NAN NULL") ||
           (prefix.length < name->length &&
            token_among(&prefix, "CHAR CL CLK DBL FLT FP HUGE INT LONG M SCHAR SHRT UCHAR UINT "
                                 "ULONG USHRT"));
}

/* Our macros are in capitals, but for `apply`. */
names find_macro_names(const char *code)
{
    names found = {0};
    token previous = {.start = ""};
    for (token word = {.start = code}; next_word(&word); previous = word) {
        bool capital = *word.start >= 'A' && *word.start <= 'Z';
        if ((capital && !is_opencl_macro(&word)) || token_is(&word, "apply") ||
            (word.directive == 3 && token_among(&previous, "define undef")))
            add_name(&found, &word);
    }
    return found;
}

/* Of a vector or a picture. None of our own names is such a word. */
static bool is_member(const token *name)
{
    return strspn(name->start, "xyzw") >= (size_t)name->length ||
           (*name->start == 's' && name->length <= 5 &&
            strspn(name->start + 1, "0123456789") + 1 >= (size_t)name->length) ||
           token_among(name, "lo hi even odd width height");
}

/* Outside brackets and initialisers, a name before one of ( [ = , ; is being declared. */
names find_file_names(const char *code)
{
    names found = {0};
    int depth = 0;
    bool initialiser = false;
    token previous = {.start = ""};
    for (token word = {.start = code}; next_word(&word);) {
        if (word.directive)
            continue;
        if (!depth && !initialiser && token_among(&word, "( [ = , ;") && !is_member(&previous) &&
            *previous.start != '_')
            add_name(&found, &previous);
        if (!depth && token_among(&word, "= , ;"))
            initialiser = token_is(&word, "=");
        depth += token_among(&word, "{ ( [") - token_among(&word, "} ) ]");
        previous = word;
    }
    return found;
}
