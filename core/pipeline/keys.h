/* A section's keys, checked against a table and converted. */
#ifndef PIPELINE_KEYS_H
#define PIPELINE_KEYS_H

#include <weir/operator.h>

#include "pipeline/document.h"

typedef struct setting {
    const weir_param *param;
    const entry *entry; /* NULL for a fallback */
    const char *text;   /* NULL if there is neither */
    char *path;         /* owns `text` when a path had to be completed */
    int64_t integer;
    double real;
    double *numbers; /* `number_count` of them */
    size_t number_count;
} setting;

/* One setting for each plain key of the tables, and one for each given key of a family. */
typedef struct keys {
    setting *settings;
    size_t count;
} keys;

/* Adds a table's keys, with their values from `section`, which may be NULL. */
weir_status keys_read(keys *keys, const weir_param *params, size_t count, const document *document,
                      const section *section, weir_error *error);
/* After every table has been read: refuses keys that none knew, and required ones left out. */
weir_status keys_check(const keys *keys, const document *document, const section *section,
                       weir_error *error);
void keys_free(keys *keys);

/* Never NULL: an unknown key has an empty setting. */
const setting *keys_find(const keys *keys, const char *key);
/* As written, for one of a family. */
const char *setting_key(const setting *setting);
/* Converts `setting->text`. The message does not say where. */
weir_status setting_convert(setting *setting, weir_error *error);

bool param_is_family(const weir_param *param);
/* Whether kernels get the key as a constant. */
bool param_is_number(const weir_param *param);

#endif
