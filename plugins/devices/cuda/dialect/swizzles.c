/* Swizzles, such as .zyx, .s3 and .lo, which become calls of the vector's methods. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "words.h"

enum {
    MOST_LANES = 16
};

/* How many lanes the letters name, or 0 if any is not of this alphabet. */
static int read_lanes(const char *letters, int length, const char *alphabet, int *lanes)
{
    if (length > 4 && length != 8 && length != MOST_LANES)
        return 0;
    for (int i = 0; i < length; i++) {
        bool any_case = *alphabet == '0';
        const char *found = strchr(alphabet, any_case ? tolower(letters[i]) : letters[i]);
        if (!found)
            return 0;
        lanes[i] = (int)(found - alphabet);
    }
    return length;
}

/* A single letter is a member, and so counts as none. */
static int lanes_of(const word *name, int *lanes)
{
    const char *letters = name->token.start;
    int length = name->token.length;
    if (!is_name(name) || length == 1)
        return 0;
    if (*letters == 's' || *letters == 'S')
        return read_lanes(letters + 1, length - 1, "0123456789abcdef", lanes);
    int count = read_lanes(letters, length, "xyzw", lanes);
    return count ? count : read_lanes(letters, length, "rgba", lanes);
}

static bool is_swizzle(const word *name)
{
    int lanes[MOST_LANES];
    return among(name, "lo hi even odd") || lanes_of(name, lanes);
}

/* Those that could be taken for swizzles. */
static names find_members(words *words)
{
    names members = {0};
    EACH_WORD (brace, words) {
        const word *before = brace->previous;
        if (!is(brace, "{"))
            continue;
        while (!among(before, "struct union") && (is_name(before) || is(before, ")")))
            before = is(before, ")") ? before->partner->previous : before->previous;
        if (!among(before, "struct union") ||
            (is(brace->previous, ")") && !is(before->next, "__attribute__")))
            continue;
        for (const word *at = brace->next; exists(at) && at != brace->partner; at = beyond(at))
            if (is_swizzle(at))
                names_add(words, &members, at);
    }
    return members;
}

static bool follows_selector(const word *name)
{
    const word *sign = name->previous, *dash = sign->previous;
    return is(sign, ".") || (is(sign, ">") && is(dash, "-") && !is(dash->previous, "-"));
}

static bool is_assigned(const word *name)
{
    const char *sign = name->next->token.start;
    if (!exists(name->next))
        return false;
    if (strncmp(sign, "++", 2) == 0 || strncmp(sign, "--", 2) == 0)
        return true;
    if (strncmp(sign, "<<=", 3) == 0 || strncmp(sign, ">>=", 3) == 0)
        return true;
    return *sign == '=' ? sign[1] != '=' : strchr("+-*/%&|^", *sign) && sign[1] == '=';
}

static void rewrite_swizzle(words *words, word *name)
{
    int lanes[MOST_LANES], count = lanes_of(name, lanes);
    char call[128];
    if (count == 1) {
        snprintf(call, sizeof call, "weir_lane<%d>()", lanes[0]);
    } else {
        char *end = stpcpy(call, is_assigned(name) ? "weir_write(weir_" : "weir_read(weir_");
        for (int i = 0; i < count; i++)
            end += sprintf(end, "%s%d", i ? ", " : "lanes<", lanes[i]);
        sprintf(end, "%.*s())", count ? 1 : name->token.length, count ? ">" : name->token.start);
    }
    replace(words, name, call);
}

void rewrite_swizzles(words *words)
{
    names members = find_members(words);
    EACH_WORD (at, words)
        if (follows_selector(at) && is_swizzle(at) && !names_have(&members, at))
            rewrite_swizzle(words, at);
    free(members.list);
}
