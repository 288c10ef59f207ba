/* Finding brackets, comments and conditionals that are not closed, which a compiler would blame on
 * whatever follows the user's code. */
#include <string.h>

#include "../../common/token.h"
#include "check.h"

enum {
    DEEPEST = 200
};

typedef struct nesting {
    const char *brackets[DEEPEST];
    struct {
        const char *start;
        int depth; /* of the brackets there, which each of its branches starts from */
    } conditionals[DEEPEST];
    int depth, conditional_depth;
} nesting;

static fault left_open(const char *bracket)
{
    return (fault){bracket, *bracket == '{'   ? "a { on this line is never closed"
                            : *bracket == '(' ? "a ( on this line is never closed"
                                              : "a [ on this line is never closed"};
}

static fault take_bracket(nesting *open, const char *at)
{
    if (strchr("{([", *at))
        open->brackets[open->depth++] = at;
    if (!strchr("})]", *at))
        return (fault){0};
    const char *last = open->depth ? open->brackets[--open->depth] : "";
    if (*last == (*at == '}' ? '{' : *at == ')' ? '(' : '['))
        return (fault){0};
    if (*last && *last != '{')
        return left_open(last);
    return (fault){at, *at == '}'   ? "a } on this line closes nothing"
                       : *at == ')' ? "a ) on this line closes nothing"
                                    : "a ] on this line closes nothing"};
}

static fault take_directive(nesting *open, const token *name)
{
    if (token_is(name, "include"))
        return (fault){name->start, "other files cannot be included; paste their code here"};
    if (token_among(name, "if ifdef ifndef")) {
        open->conditionals[open->conditional_depth].start = name->start;
        open->conditionals[open->conditional_depth++].depth = open->depth;
    } else if (token_among(name, "else elif endif")) {
        if (!open->conditional_depth)
            return (fault){name->start, "this directive has no #if before it"};
        if (token_is(name, "endif"))
            open->conditional_depth--;
        else
            open->depth = open->conditionals[open->conditional_depth - 1].depth;
    }
    return (fault){0};
}

fault find_fault(const char *code)
{
    nesting open = {0};
    fault found = {0};
    for (token word = {.start = code}; !found.at && next_word(&word);) {
        if (word.kind == TOKEN_OPEN_COMMENT)
            found = (fault){word.start, "a comment that begins on this line is never closed"};
        else if (open.depth == DEEPEST || open.conditional_depth == DEEPEST)
            found = (fault){word.start, "the code is nested too deeply"};
        else if (word.directive == 2)
            found = take_directive(&open, &word);
        else if (!word.directive)
            found = take_bracket(&open, word.start);
    }
    if (!found.at && open.conditional_depth)
        return (fault){open.conditionals[open.conditional_depth - 1].start,
                       "this #if has no #endif"};
    return !found.at && open.depth ? left_open(open.brackets[open.depth - 1]) : found;
}

fault find_recursion(const char *code)
{
    int depth = 0;
    token previous = {.start = ""}, function = previous;
    for (token word = {.start = code}; next_word(&word); previous = word) {
        if (word.directive)
            continue;
        if (token_is(&word, "(") && previous.kind == TOKEN_NAME) {
            if (!depth)
                function = previous;
            else if (same_token(&previous, &function))
                return (fault){word.start, "a function may not call itself in OpenCL"};
        }
        depth += token_among(&word, "{ (") - token_among(&word, "} )");
    }
    return (fault){0};
}
