/* Which operator a stage means: an installed one, or one from a plugin that the pipeline names. */
#ifndef PIPELINE_LOOKUP_H
#define PIPELINE_LOOKUP_H

#include "host/named.h"
#include "pipeline/document.h"

typedef struct meaning {
    const operator_info *op;
    const named_plugin *plugin; /* NULL for an operator of the catalog */
} meaning;

/* The plugins of [pipeline], which offer their operators to every stage. */
typedef struct plugin_list {
    const named_plugin **plugins;
    size_t count;
} plugin_list;

/* The caller frees the array, whatever the result. */
weir_status lookup_shared_plugins(weir_engine *engine, const document *document, plugin_list *list,
                                  weir_error *error);
/* An error begins with the file and line. `shared` may be NULL. */
weir_status lookup_stage(weir_engine *engine, const document *document, const section *section,
                         const plugin_list *shared, meaning *found, weir_error *error);
/* For NAME, FILE or FILE:NAME, as in `op`. */
weir_status lookup_word(weir_engine *engine, const char *word, meaning *found, weir_error *error);
/* Changes to another operator of the same plugin, or else of the catalog. */
weir_status lookup_sibling(weir_engine *engine, const char *name, meaning *found,
                           weir_error *error);

#endif
