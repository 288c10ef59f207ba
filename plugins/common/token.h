/* Splitting OpenCL C into tokens. */
#ifndef COMMON_TOKEN_H
#define COMMON_TOKEN_H

#include <stdbool.h>
#include <stddef.h>

typedef enum token_kind {
    TOKEN_SPACE, /* comments too */
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_OTHER, /* a quotation, or any one character */
    TOKEN_OPEN_COMMENT,
} token_kind;

/* Start with only `start` set. */
typedef struct token {
    const char *start;
    int length;
    token_kind kind;
    int directive; /* 1 for the # of a directive, 2 for the word after it, and so on; else 0 */
} token;

/* Both return false at the end of the text. */
bool next_token(token *token);
bool next_word(token *token); /* passes over space */

bool same_token(const token *a, const token *b);
bool token_is(const token *token, const char *text);
/* Whether it is one of some words that are separated by blanks. */
bool token_among(const token *token, const char *words);
bool is_identifier(const char *text);

#endif
