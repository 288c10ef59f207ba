/* Templates such as "{stem}-small.{ext}", from which outputs are named. */
#ifndef FILES_NAMING_H
#define FILES_NAMING_H

#include <weir/item.h>

#include "paths.h"

/* What is wrong with a template, or NULL. */
const char *template_fault(const char *template);
/* Whether it needs more of an item than its key and its input number. */
bool template_needs_item(const char *template);
/* Adds the name that a sound template gives to `name`. It never leads out of that folder. */
weir_status template_expand(const char *template, const weir_item *item, const char *extension,
                            path *name, weir_error *error);

#endif
