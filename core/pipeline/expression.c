/* Reading a one-line pipeline, "resize width=400 ! sharpen", into a document. Each stage counts as
 * a line in messages. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "pipeline/lookup.h"

#define SPACES " \t\r\n"

/* "!=" belongs to a condition. */
static bool ends_word(const char *at)
{
    return strchr(SPACES, *at) || (*at == '!' && at[1] != '=');
}

/* Copies the next word to `word` without its quotes. False if a quote is left open. */
static bool take_word(const char **at, char *word)
{
    char quote = 0;
    for (; **at && (quote || !ends_word(*at)); ++*at) {
        if (**at == quote)
            quote = 0;
        else if (!quote && (**at == '"' || **at == '\''))
            quote = **at;
        else
            *word++ = **at;
    }
    *word = '\0';
    *at += strspn(*at, SPACES);
    return !quote;
}

static int count_stages_of(const document *document, const char *op)
{
    int count = 0;
    for (size_t i = 0; i < document->section_count; i++)
        count += same_name(section_find(&document->sections[i], "op")->value, op);
    return count;
}

/* A repeated operator gets the names sepia, sepia2, sepia3. Both own/dim.c and many.c:dim give
 * dim. */
static weir_status add_stage(document *document, const char *op, int number, weir_error *error)
{
    const char *stem = op + strlen(op);
    while (stem > op && !strchr("/:", stem[-1]))
        stem--;
    int length = (int)MIN(strcspn(stem, ".,=[]"), 128);
    char name[160];
    snprintf(name, sizeof name, "%.*s", length, stem);
    /* Earlier stages of this operator have used up that many numbers. */
    for (int repeat = count_stages_of(document, op) + 1; document_find(document, name); repeat++)
        snprintf(name, sizeof name, "%.*s%d", length, stem, MAX(repeat, 2));
    TRY(document_add_section(document, name, number, error));
    return document_add_entry(document, "op", op, number, number, error);
}

static weir_status read_keys(document *document, const char **at, char *word, int number,
                             weir_error *error)
{
    while (!ends_word(*at)) {
        if (!take_word(at, word))
            return document_error(document, number, error, "a quote is not closed");
        char *equals = strchr(word, '=');
        if (!equals || equals == word || strchr("!<>", equals[-1]))
            return document_error(document, number, error,
                                  "expected key=value or \"!\", not \"%s\"; a value with spaces "
                                  "needs quotes",
                                  word);
        *equals = '\0';
        TRY(document_add_entry(document, word, equals + 1, number, 1, error));
    }
    return WEIR_OK;
}

static weir_status read_stage(document *document, weir_engine *engine, const char **at, char *word,
                              int number, role *role, weir_error *error)
{
    *at += strspn(*at, SPACES);
    if (!take_word(at, word) || !*word)
        return document_error(document, number, error, "expected the name of an operator");
    TRY(add_stage(document, word, number, error));
    TRY(read_keys(document, at, word, number, error));

    meaning found;
    section written = document->sections[document->section_count - 1];
    TRY(lookup_stage(engine, document, &written, NULL, &found, error));
    *role = number > 1 && found.op->descriptor.sink_name ? ROLE_SINK : found.op->role;
    if (number == 1 && found.op->role != ROLE_SOURCE) {
        TRY(add_stage(document, "read", number, error));
        document->sections[0] = document->sections[1];
        document->sections[1] = written;
    }
    return WEIR_OK;
}

weir_status expression_parse(document *document, weir_engine *engine, const char *expression,
                             weir_error *error)
{
    char *word = malloc(strlen(expression) + 1);
    if (!word)
        return weir_no_memory(error);
    weir_status status;
    role last = ROLE_SINK;
    int number = 0;
    do
        status = read_stage(document, engine, &expression, word, ++number, &last, error);
    while (status == WEIR_OK && *expression++ == '!');
    free(word);
    return status == WEIR_OK && last != ROLE_SINK ? add_stage(document, "write", number, error)
                                                  : status;
}
