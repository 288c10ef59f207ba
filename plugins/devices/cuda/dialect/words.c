/* Reading a program into chains of words, and writing it out again. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "words.h"

typedef struct chain {
    word *last;
    word *open; /* the innermost bracket that is not closed; its `partner` is the next one out */
} chain;

static void append(words *words, chain *chain, word *added)
{
    added->previous = chain->last;
    if (exists(chain->last))
        chain->last->next = added;
    chain->last = added;
    if (among(added, "( [ {")) {
        added->partner = chain->open;
        chain->open = added;
    } else if (among(added, ") ] }") && chain->open != &words->nothing) {
        added->partner = chain->open;
        chain->open = chain->open->partner;
        added->partner->partner = added;
    }
}

static void end_chain(words *words, chain *chain)
{
    while (exists(chain->open)) {
        word *unclosed = chain->open;
        chain->open = unclosed->partner;
        unclosed->partner = &words->nothing;
    }
    chain->last = &words->nothing;
}

/* The words of a directive are in no chain, but for a macro's body. */
static void link_words(words *words)
{
    chain code = {&words->nothing, &words->nothing}, body = code;
    word *macro = NULL;
    bool in_parameters = false;
    EACH_WORD (at, words) {
        if (!at->token.directive) {
            append(words, &code, at);
        } else if (at->token.directive < 3) {
            end_chain(words, &body);
            macro = NULL;
            in_parameters = false;
        } else if (at->token.directive == 3 && is(at - 1, "define")) {
            macro = at;
            macro->body = &words->nothing;
            in_parameters = at->token.start[at->token.length] == '(';
        } else if (in_parameters) {
            in_parameters = !is(at, ")");
        } else if (macro) {
            at->macro = macro;
            macro->body = exists(body.last) ? macro->body : at;
            append(words, &body, at);
        }
    }
    end_chain(words, &code);
    end_chain(words, &body);
}

/* Returns how many there are. */
static size_t gather(words *words)
{
    size_t count = 0;
    bool is_prose = false;
    word *nothing = &words->nothing;
    for (token at = {.start = words->source}; next_word(&at);) {
        is_prose = at.directive > 2 ? is_prose : at.directive == 2 && token_is(&at, "error");
        if (is_prose)
            continue;
        if (words->all)
            words->all[count] = (word){at, nothing, nothing, .partner = nothing};
        count++;
    }
    return count;
}

bool words_read(words *words, const char *source)
{
    word *nothing = &words->nothing;
    *words = (struct words){
        source, .nothing = {{source, .length = 0}, nothing, nothing, .partner = nothing}};
    if (!(words->all = calloc(gather(words) + 1, sizeof *words->all)))
        return false;
    words->count = gather(words);
    link_words(words);
    return true;
}

void words_write(const words *words, FILE *out)
{
    const char *written = words->source;
    EACH_WORD (at, words) {
        if (at->instead) {
            fwrite(written, 1, (size_t)(at->token.start - written), out);
            fputs(at->instead, out);
            written = at->token.start + at->token.length;
        }
    }
    fputs(written, out);
}

void words_free(words *words)
{
    EACH_WORD (at, words)
        free(at->instead);
    free(words->all);
}

static void edit(words *words, word *word, const char *before, const char *text, int length,
                 const char *after)
{
    char *edited;
    if (!exists(word))
        return;
    if (asprintf(&edited, "%s%.*s%s", before, length, text, after) < 0) {
        words->out_of_memory = true;
        return;
    }
    free(word->instead);
    word->instead = edited;
}

void replace(words *words, word *word, const char *text)
{
    edit(words, word, text, "", 0, "");
}

void surround(words *words, word *word, const char *before, const char *after)
{
    if (word->instead)
        edit(words, word, before, word->instead, (int)strlen(word->instead), after);
    else
        edit(words, word, before, word->token.start, word->token.length, after);
}

bool names_have(const names *names, const word *name)
{
    for (size_t i = 0; i < names->count && is_name(name); i++)
        if (same_token(&names->list[i]->token, &name->token))
            return true;
    return false;
}

void names_add(words *words, names *names, const word *name)
{
    const word **longer = reallocarray(names->list, names->count + 1, sizeof *longer);
    words->out_of_memory |= !longer;
    if (longer) {
        names->list = longer;
        longer[names->count++] = name;
    }
}

/* A macro may use one that is defined below it, so this goes round until it finds no more. */
names find_macros(words *words, bool (*test)(const word *body, const names *found))
{
    names found = {0};
    for (size_t known = SIZE_MAX; known != found.count;) {
        known = found.count;
        EACH_WORD (at, words)
            if (at->body && is_name(at) && !names_have(&found, at) && test(at->body, &found))
                names_add(words, &found, at);
    }
    return found;
}
