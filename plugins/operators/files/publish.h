/* Putting an output in place, whole or not at all, and never over an input or another output. */
#ifndef FILES_PUBLISH_H
#define FILES_PUBLISH_H

#include "claims.h"
#include "draft.h"

typedef struct publisher {
    weir_stage *stage;
    claims *claims; /* shared with the run's other writers */
} publisher;

/* False when out of memory. */
bool publisher_open(publisher *self, weir_stage *stage);

/* Renames the draft, which the caller then discards either way, and gives its name in a path that
 * is empty. WEIR_DROPPED if an existing file is to stay. */
weir_status draft_publish(const publisher *self, draft *draft, const weir_item *item,
                          path *written_as, weir_error *error);

/* What draft_publish would say of an existing file, ahead of the work; WEIR_INVALID if that file is
 * an input. Fails a name that another stage has reserved. In a dry run, also takes the name and
 * announces it. */
weir_status foresee(const publisher *self, const char *name, const weir_item *item,
                    weir_error *error);

#endif
