/* Putting an output in place, whole or not at all, and never over an input or another output. */
#ifndef FILES_PUBLISH_H
#define FILES_PUBLISH_H

#include <weir/stage.h>

#include "claims.h"

typedef struct publisher {
    weir_stage *stage;
    claims *claims; /* shared with the run's other writers */
} publisher;

/* An output that is written under a hidden name, in the folder where it is to be. */
typedef struct draft {
    char *name, *temporary;
} draft;

/* An empty one, for the caller to fill and close. */
weir_status draft_open(const char *name, draft **opened, int *file, weir_error *error);
weir_status draft_write(const char *name, const void *data, size_t size, draft **written,
                        weir_error *error);
void draft_discard(draft *draft);
/* Renames the draft, or discards it. WEIR_DROPPED if an existing file is to stay. */
weir_status draft_publish(const publisher *self, draft *draft, const weir_item *item,
                          weir_error *error);

/* What draft_publish would say of an existing file, ahead of the work; WEIR_INVALID if that file is
 * an input. Fails a name that another stage has reserved. In a dry run, also takes the name and
 * announces it. */
weir_status foresee(const publisher *self, const char *name, const weir_item *item,
                    weir_error *error);

/* False leaves the cause in errno. */
bool write_fully(int file, const void *data, size_t size);

#endif
