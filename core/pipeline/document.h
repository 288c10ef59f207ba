/* A pipeline as written: sections of keys and text, before any of it has a meaning. */
#ifndef PIPELINE_DOCUMENT_H
#define PIPELINE_DOCUMENT_H

#include <weir/weir.h>

enum {
    LARGEST_DOCUMENT = 16 << 20, /* bytes */
    MAX_SECTIONS = 4096,
    MAX_KEYS = 1024,     /* in a section */
    MAX_ENTRIES = 100000 /* in all, since each is compared with those before it in its section */
};

typedef struct entry {
    char *key, *value;
    int line;       /* 0 when given by weir_pipeline_set */
    int value_line; /* where the value starts, which differs for a block */
} entry;

typedef struct section {
    char *name;
    int line;
    entry *entries;
    size_t entry_count;
} section;

typedef struct document {
    char *name;   /* for messages */
    char *folder; /* what paths are relative to; NULL for the current one */
    section *sections;
    size_t section_count;
    size_t entries_read;
    bool foreign; /* it is no pipeline, so messages do not speak of stages */
} document;

static inline const char *section_noun(const document *document)
{
    return document->foreign ? "section" : "stage";
}

struct weir_pipeline {
    weir_engine *engine;
    document document;
};

void document_free(document *document);
bool document_copy(document *to, const document *from);

/* Names and keys ignore case. */
section *document_find(const document *document, const char *name);
entry *section_find(const section *section, const char *key);

/* Both refuse a duplicate. An entry goes to the last section. */
weir_status document_add_section(document *document, const char *name, int line, weir_error *error);
weir_status document_add_entry(document *document, const char *key, const char *value, int line,
                               int value_line, weir_error *error);
/* "STAGE.KEY=VALUE" adds a key or replaces one. */
weir_status document_set(document *document, const char *assignment, weir_error *error);

/* WEIR_INVALID, as "FILE:LINE: what is wrong". */
weir_status document_error(const document *document, int line, weir_error *error,
                           const char *format, ...) WEIR_PRINTF(4, 5);
/* Puts "FILE:LINE: " before an error that is already set. */
weir_status document_blame(const document *document, int line, weir_error *error);

/* The two syntaxes. */
weir_status ini_parse(document *document, const char *bytes, size_t size, weir_error *error);
weir_status expression_parse(document *document, weir_engine *engine, const char *expression,
                             weir_error *error);
/* Parses the file that the document is named after, and makes its paths relative to that. */
weir_status ini_read(document *document, weir_error *error);

#endif
