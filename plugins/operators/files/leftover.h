/* Outputs that a killed run put in place, but that its journal never heard of. The rerun replaces
 * them whatever --existing says, or there would be two. */
#ifndef FILES_LEFTOVER_H
#define FILES_LEFTOVER_H

#include "draft.h"
#include "paths.h"

/* Before a draft gets that name. */
weir_status leftover_foretell(const weir_stage *stage, const weir_item *item, const draft *draft,
                              const char *name, weir_error *error);
/* Its name, or an empty one if the item has none. */
path leftover_of(const weir_stage *stage, const weir_item *item);

#endif
