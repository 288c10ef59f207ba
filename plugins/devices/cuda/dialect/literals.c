/* Literals of vectors and structs. To C++, (float4)(a, b, c, d) is a cast of d alone.
 *
 * A cast cannot be told from other brackets without knowing every type and macro. So all lists in
 * brackets that a cast could come before get a first element whose comma operator collects the
 * others. Cast to a vector, that gives the literal; otherwise it gives its last element, as in C.
 */
#include <stdlib.h>

#include "words.h"

/* From a word to the end of its brackets, or of its macro. */
static bool has_commas(const word *at, const names *lists)
{
    for (; exists(at) && !among(at, ") ] }"); at = beyond(at))
        if (among(at, ", __VA_ARGS__") || names_have(lists, at))
            return true;
    return false;
}

/* As in #define vec4 (float4) */
static bool is_cast(const word *body, const names *casts)
{
    if (names_have(casts, body))
        return !exists(body->next);
    return is(body, "(") && is_name(body->next) && body->partner == body->next->next &&
           !exists(body->partner->next);
}

static bool is_callable(const word *name, const names *casts)
{
    if (name->token.kind == TOKEN_NUMBER) /* the end of a name that is pasted together */
        return true;
    return is_name(name) && !among(name, "return else do") && !names_have(casts, name);
}

static bool opens_call(const word *bracket, const names *casts)
{
    const word *before = bracket->previous;
    if (is(before, ")")) /* as in PASTE(a, b)(c, d) */
        return is_callable(before->partner->previous, casts) &&
               has_commas(before->partner->next, &(names){0});
    return is_callable(before, casts) || (is(before, "(") && is(before->previous, "__attribute__"));
}

static bool follows_operator(const word *bracket)
{
    return among(bracket->previous, "? : = + - * / % & | ^ < > ! ~");
}

static void mark_list(words *words, word *bracket)
{
    surround(words, bracket, "", "weir_list(), ");
    /* In (float4)(a, b, c, d).x the member is the literal's. */
    if (is(bracket->previous, ")") && is(bracket->partner->next, ".")) {
        surround(words, bracket->previous->partner, "(", "");
        surround(words, bracket->partner, "", ")");
    }
}

/* (point){x, y} is point{x, y} in C++. */
static bool opens_compound_literal(const word *bracket, const names *casts)
{
    return is_name(bracket->next) && is(bracket->partner->next, "{") &&
           !is_callable(bracket->previous, casts) && !is(bracket->previous, ")");
}

void rewrite_literals(words *words)
{
    names lists = find_macros(words, has_commas), casts = find_macros(words, is_cast);
    EACH_WORD (at, words) {
        if (!is(at, "(") || opens_call(at, &casts))
            continue;
        if (opens_compound_literal(at, &casts)) {
            replace(words, at, " weir_same<");
            replace(words, at->partner, ">");
        } else if (!follows_operator(at) && has_commas(at->next, &lists)) {
            mark_list(words, at);
        }
    }
    free(lists.list);
    free(casts.list);
}
