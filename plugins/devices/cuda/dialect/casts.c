/* Whether a cast comes before a bracket, where macros may hide it:
 *
 *     #define vec4 (float4)                      vec4(a, b, c, d)
 *     #define VECTOR(type, n) (type##n)          VECTOR(float, 4)(a, b, c, d)
 *     #define MAKE(cast) cast(a, b, c, d)        MAKE((float4))
 *
 * Any definition or use that gives a cast is enough: a call that is taken for one fails to compile,
 * but a cast that is taken for a call may not. */
#include <stdlib.h>

#include "words.h"

typedef struct search {
    words *words;
    const names *macros;
    names seen; /* since macros may name each other */
} search;

static bool gives_cast(search *search, const word *last, bool is_called);

static bool takes_arguments(const word *macro)
{
    return macro->token.start[macro->token.length] == '(';
}

/* Which parameter of the macro around it a name is, or -1. */
static int parameter_number(const word *name)
{
    if (!name->macro || !takes_arguments(name->macro))
        return -1;
    int number = 0;
    for (const word *at = name->macro + 2; !is(at, ")"); at++) {
        if (same_token(&at->token, &name->token) || (is(at, ".") && is(name, "__VA_ARGS__")))
            return number;
        number += is(at, ",");
    }
    return -1;
}

static bool argument_gives_cast(search *search, const word *parameter, bool is_called)
{
    int wanted = parameter_number(parameter);
    bool is_rest = is(parameter, "__VA_ARGS__");
    EACH_WORD (use, search->words) {
        if (!same_token(&use->token, &parameter->macro->token) || !is(use->next, "("))
            continue;
        const word *at = use->next->next;
        for (int number = 0; exists(at) && at != use->next->partner->next; at = beyond(at)) {
            if (!among(at, ", )"))
                continue;
            bool may_be_it =
                number == wanted || (number > wanted ? is_rest : is(at->previous, "__VA_ARGS__"));
            if (may_be_it && gives_cast(search, at->previous, is_called))
                return true;
            number++;
        }
    }
    return false;
}

static bool macro_gives_cast(search *search, const word *name, bool is_called)
{
    for (size_t i = 0; i < search->macros->count; i++) {
        const word *macro = search->macros->list[i], *last = macro->body;
        if (!same_token(&macro->token, &name->token) || (takes_arguments(macro) && !is_called))
            continue;
        while (exists(last->next))
            last = last->next;
        if (gives_cast(search, last, is_called && !takes_arguments(macro)))
            return true;
    }
    return false;
}

static bool is_new(search *search, const word *name)
{
    for (size_t i = 0; i < search->seen.count; i++)
        if (search->seen.list[i] == name)
            return false;
    names_add(search->words, &search->seen, name);
    return !search->words->out_of_memory;
}

/* Of what ends with `last`, or with the arguments after it if it `is_called`. */
static bool gives_cast(search *search, const word *last, bool is_called)
{
    if (is(last, ")")) {
        const word *callee = last->partner->previous;
        return !is_callable(callee) || gives_cast(search, callee, true);
    }
    if (!is_name(last) || is(last->previous, "#") || !is_new(search, last))
        return false;
    return parameter_number(last) >= 0 ? argument_gives_cast(search, last, is_called)
                                       : macro_gives_cast(search, last, is_called);
}

bool is_callable(const word *name)
{
    if (name->token.kind == TOKEN_NUMBER) /* the end of a name that is pasted together */
        return true;
    return is_name(name) && !among(name, "return else do");
}

bool follows_cast(words *words, const names *macros, const word *bracket)
{
    search search = {words, macros, {0}};
    bool found = gives_cast(&search, bracket->previous, false);
    free(search.seen.list);
    return found;
}
