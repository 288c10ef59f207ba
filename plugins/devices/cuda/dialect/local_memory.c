/* Local memory. CUDA's pointers reach every kind of memory, so `local` stays only on variables. */
#include <stdint.h>
#include <stdlib.h>

#include "words.h"

#define LOCAL "local __local"
#define KERNEL "kernel __kernel"
#define REFUSE(why) "static_assert(false, \"for CUDA, " why "\");"
#define WRITE_OUT REFUSE("write local parameters out, and not in a macro or typedef")

/* As in #define NEAR local */
static bool is_alias(const word *body, const names *aliases)
{
    return !exists(body->next) && (among(body, LOCAL) || names_have(aliases, body));
}

static bool mentions_local(const word *at, const names *found)
{
    while (exists(at) && !among(at, LOCAL) && !names_have(found, at))
        at = at->next;
    return exists(at);
}

static bool defines_local_type(const word *keyword, const names *found)
{
    const word *at = keyword;
    while (is_name(at->previous))
        at = at->previous;
    for (; exists(at) && !is(at, ";"); at = beyond(at))
        if (among(at, LOCAL) || names_have(found, at))
            return true;
    return false;
}

/* Whether a word of a typedef is a name that it defines. */
static bool is_declared(const word *name)
{
    return is_name(name) && among(name->next, ", ; [ ) __attribute__") &&
           !among(name->previous, "typedef " LOCAL);
}

static void add_declared(words *words, names *found, const word *at)
{
    for (; exists(at) && !is(at, ";"); at = is(at->next, "*") ? at->next : beyond(at))
        if (is_declared(at) && !names_have(found, at))
            names_add(words, found, at);
}

/* The macros and typedefs that have `local` in them. Either kind may use the other. */
static names find_hiding(words *words)
{
    names found = {0};
    for (size_t known = SIZE_MAX; known != found.count;) {
        known = found.count;
        EACH_WORD (at, words) {
            if (at->body && is_name(at) && !names_have(&found, at) &&
                mentions_local(at->body, &found))
                names_add(words, &found, at);
            else if (is(at, "typedef") && defines_local_type(at, &found))
                add_declared(words, &found, at);
        }
    }
    return found;
}

/* As in #define KERNEL kernel void, whose body comes where it is used. */
static bool starts_kernel(const word *at, const names *found)
{
    bool is_open = false;
    for (; exists(at); at = beyond(at))
        is_open = among(at, KERNEL) || names_have(found, at) || (is_open && !among(at, "{ ;"));
    return is_open;
}

static bool is_qualifier(const word *at, const names *aliases)
{
    return among(at, LOCAL) || (names_have(aliases, at) && is_name(at->next));
}

/* The first sign after the words of a type, and of the name if that comes next. */
static const word *pass_names(const word *at)
{
    while (is_name(at) || is(at, "{") || (is(at, "(") && !is(at->next, "*")))
        at = beyond(at);
    return at;
}

static bool is_pointer(const word *declarator)
{
    return among(pass_names(declarator), "* (");
}

static bool is_in_brackets(const word *at)
{
    while (exists(at) && !among(at, "; ) }"))
        at = beyond(at);
    return is(at, ")");
}

static bool mixes_pointers_and_variables(const word *first)
{
    for (const word *at = first; exists(at) && !among(at, "; ) }"); at = beyond(at))
        if (is(at, ",") && is_pointer(at->next) != is_pointer(first))
            return exists(at->next) && (is(at->next, "*") || !is_name(at->next->next));
    return false;
}

/* Or else the sign before the type. */
static word *find_typedef(word *at)
{
    while (is_name(at) && !is(at, "typedef"))
        at = at->previous;
    return at;
}

static void rewrite_qualifier(words *words, word *qualifier)
{
    word *start = find_typedef(qualifier);
    bool is_parameter = is_in_brackets(qualifier);
    if (!is_parameter && mixes_pointers_and_variables(qualifier))
        replace(words, qualifier, REFUSE("declare local variables and pointers apart"));
    else if (is(start, "typedef") && start->macro) /* its name may be the macro's argument */
        surround(words, start, REFUSE("write a typedef with local outside macros"), "");
    else if (is_parameter || is_pointer(qualifier))
        replace(words, qualifier, "");
    else if (is(start, "typedef"))
        surround(words, start, REFUSE("write local on the variable and not in its typedef"), "");
    else if (!exists(pass_names(qualifier)) && exists(qualifier->next))
        replace(words, qualifier, REFUSE("a macro with local needs the whole declaration"));
    else if (among(qualifier, LOCAL))
        replace(words, qualifier, "__shared__");
}

/* `end` is the comma or bracket after the parameter. */
static void place_parameter(words *words, const word *end, word *brace)
{
    const word *name = end->previous;
    while (is(name, "]"))
        name = name->partner->previous;
    char *statement;
    if (asprintf(&statement, " weir_place_local(%.*s);", name->token.length, name->token.start) <
        0) {
        words->out_of_memory = true;
        return;
    }
    surround(words, brace, "", statement);
    free(statement);
}

/* The host cannot know an address in local memory, so it gives a kernel offsets. */
static void rewrite_kernel(words *words, word *keyword, const names *aliases, const names *hiding)
{
    word *brace = keyword;
    while (exists(brace) && !among(brace, "{ ;"))
        brace = beyond(brace);
    if (!is(brace, "{") || !is(brace->previous, ")"))
        return;
    if (brace->previous->partner->previous == keyword) { /* a macro's arguments */
        bool has_local = names_have(hiding, keyword);
        for (const word *at = keyword; exists(at) && at != brace; at = at->next)
            has_local |= among(at, LOCAL) || names_have(hiding, at);
        if (has_local)
            surround(words, brace, "", WRITE_OUT);
        return;
    }
    bool is_local = false;
    for (word *at = brace->previous->partner->next; exists(at) && at != brace; at = beyond(at)) {
        if (is_qualifier(at, aliases))
            is_local = true;
        else if (names_have(hiding, at))
            surround(words, brace, "", WRITE_OUT);
        if (is_local && among(at, ", )")) {
            place_parameter(words, at, brace);
            is_local = false;
        }
    }
}

/* Inline PTX takes the 32 bits of an address in local memory as (uint)(size_t)pointer. */
static bool is_narrowed_address(const word *type)
{
    const word *outer = type->previous->previous;
    return is(type, "size_t") && is(type->previous, "(") && is(type->next, ")") && is(outer, ")") &&
           is(outer->previous, "uint");
}

void rewrite_local_memory(words *words)
{
    names aliases = find_macros(words, is_alias), hiding = find_hiding(words);
    names starts = find_macros(words, starts_kernel);
    EACH_WORD (at, words) {
        if (is_qualifier(at, &aliases))
            rewrite_qualifier(words, at);
        else if (among(at, KERNEL) || names_have(&starts, at))
            rewrite_kernel(words, at, &aliases, &hiding);
        else if (is_narrowed_address(at))
            replace(words, at, "weir_address");
    }
    free(aliases.list);
    free(hiding.list);
    free(starts.list);
}
