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

static bool opens_call(words *words, const names *macros, const word *bracket)
{
    const word *before = bracket->previous;
    if (is(before, "("))
        return is(before->previous, "__attribute__");
    bool looks_it = is_callable(before);
    if (is(before, ")")) /* as in PASTE(a, b)(c, d) */
        looks_it = is_callable(before->partner->previous) &&
                   has_commas(before->partner->next, &(names){0});
    return looks_it && !follows_cast(words, macros, bracket);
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
static bool opens_compound_literal(const word *bracket)
{
    return is_name(bracket->next) && is(bracket->partner->next, "{") && !is(bracket->previous, ")");
}

/* Those of variables, members and functions. */
static names find_bools(words *words)
{
    names bools = {0};
    EACH_WORD (type, words) {
        if (!is(type, "bool"))
            continue;
        for (const word *at = type; exists(at) && !among(at, "; ) { }"); at = beyond(at))
            if ((at == type || is(at, ",")) && is_name(at->next) && !is_name(at->next->next))
                names_add(words, &bools, at->next);
    }
    return bools;
}

/* The last name of an operand such as list[i].member */
static const word *last_name(const word *name)
{
    for (;;) {
        const word *sign = name->next;
        while (among(sign, "[ (") && exists(sign->partner))
            sign = beyond(sign);
        if (is(sign, "-") && is(sign->next, ">"))
            sign = sign->next;
        else if (!is(sign, "."))
            return name;
        name = sign->next;
    }
}

/* (int4)true is all ones. The prelude cannot go by the type alone, since a < b is a bool in C++,
 * and (int4)(a < b) is 1. */
static bool casts_bool(const word *bracket, const names *bools)
{
    const word *type = bracket->next, *operand = bracket->partner->next;
    return is_name(type) && type->next == bracket->partner && is_name(operand) &&
           !among(type, "bool char uchar short ushort int uint long ulong float double") &&
           (is(operand, "true") || names_have(bools, last_name(operand)));
}

static void mark_splat(words *words, word *bracket)
{
    const token *type = &bracket->next->token;
    char *cast;
    if (asprintf(&cast, "(typename weir_splat<%.*s>::type)", type->length, type->start) < 0) {
        words->out_of_memory = true;
        return;
    }
    surround(words, bracket->partner, "", cast);
    free(cast);
}

void rewrite_literals(words *words)
{
    names lists = find_macros(words, has_commas), bools = find_bools(words), macros = {0};
    EACH_WORD (at, words)
        if (at->body)
            names_add(words, &macros, at);
    EACH_WORD (at, words) {
        if (!is(at, "(") || opens_call(words, &macros, at))
            continue;
        if (opens_compound_literal(at)) {
            replace(words, at, " weir_same<");
            replace(words, at->partner, ">");
        } else if (casts_bool(at, &bools)) {
            mark_splat(words, at);
        } else if (!follows_operator(at) && has_commas(at->next, &lists)) {
            mark_list(words, at);
        }
    }
    free(lists.list);
    free(bools.list);
    free(macros.list);
}
