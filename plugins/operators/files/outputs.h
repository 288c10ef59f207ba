/* The journal's notes on the files that `write` made of an input. */
#ifndef FILES_OUTPUTS_H
#define FILES_OUTPUTS_H

#include "publish.h"

/* `name` is what it was to be called. False when out of memory. */
bool outputs_remember(const publisher *self, const weir_item *item, const char *name,
                      const char *written_as);
/* Whether they are all there still, and nobody else's; if so, claims them. `by_index` means that
 * their names depend on the input's place in the run. */
bool outputs_recall(const publisher *self, const weir_item *item, bool by_index, const char *notes,
                    size_t size);

#endif
