/* Splitting OpenCL C into tokens. */
#include <string.h>

#include "token.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

static bool is_among(char c, const char *characters)
{
    return c && strchr(characters, c);
}

static const char *end_of_number(const char *at)
{
    while (is_among(*at, NAME_CHARACTERS ".") || (is_among(*at, "+-") && is_among(at[-1], "eEpP")))
        at++;
    return at;
}

/* The first `closer` or line break that has no backslash before it. */
static const char *find_unescaped(const char *at, char closer)
{
    while (*at && *at != closer && *at != '\n')
        at += *at == '\\' && at[1] && (closer != '\n' || at[1] == '\n') ? 2 : 1;
    return at;
}

static const char *end_of_token(const char *at, token_kind *kind)
{
    *kind = TOKEN_SPACE;
    if (at[0] == '/' && at[1] == '/')
        return find_unescaped(at, '\n');
    if (at[0] == '/' && at[1] == '*') {
        const char *close = strstr(at + 2, "*/");
        *kind = close ? TOKEN_SPACE : TOKEN_OPEN_COMMENT;
        return close ? close + 2 : at + strlen(at);
    }
    if (at[0] == '\\' && at[1] == '\n')
        return at + 2;
    if (is_among(*at, " \t\n\f\v"))
        return at + 1;
    *kind = TOKEN_NUMBER;
    if (is_among(at[*at == '.'], DIGITS))
        return end_of_number(at);
    *kind = TOKEN_NAME;
    if (is_among(*at, NAME_CHARACTERS))
        return at + strspn(at, NAME_CHARACTERS);
    *kind = TOKEN_OTHER;
    if (!is_among(*at, "\"'"))
        return at + 1;
    const char *close = find_unescaped(at + 1, *at);
    return close + (*close == *at);
}

bool next_token(token *token)
{
    const char *at = token->start += token->length;
    token->length = *at ? (int)(end_of_token(at, &token->kind) - at) : 0;
    if (*at == '\n')
        token->directive = 0;
    else if (token->kind != TOKEN_SPACE && (token->directive || *at == '#'))
        token->directive++;
    return *at;
}

bool next_word(token *token)
{
    while (next_token(token))
        if (token->kind != TOKEN_SPACE)
            return true;
    return false;
}

bool same_token(const token *a, const token *b)
{
    return a->length == b->length && memcmp(a->start, b->start, (size_t)a->length) == 0;
}

bool token_is(const token *token, const char *text)
{
    return strncmp(token->start, text, (size_t)token->length) == 0 && !text[token->length];
}

bool token_among(const token *token, const char *words)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == (size_t)token->length && strncmp(words, token->start, length) == 0)
            return true;
    }
    return false;
}

bool is_identifier(const char *text)
{
    token first = {.start = text};
    return next_token(&first) && first.kind == TOKEN_NAME && !text[first.length];
}
