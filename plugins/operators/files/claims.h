/* The output names that a run has used, and for which input. */
#ifndef FILES_CLAIMS_H
#define FILES_CLAIMS_H

#include "paths.h"

/* Costs some 16 bytes of memory a name; the names themselves go to a temporary file. */
typedef struct claims claims;

void *claims_create(void);
void claims_destroy(void *claims);

/* Hold the lock from looking a name up until it is on disk and added. */
void claims_lock(claims *claims);
void claims_unlock(claims *claims);

/* Whether `name`, or another spelling of the same file, is taken; if so, by which input. */
bool claims_find(claims *claims, const char *name, path *owner);
/* False when out of memory. */
bool claims_add(claims *claims, const char *name, const char *owner);

/* Before the run, sets a name aside for a stage that publishes it last. Neither text is copied.
 * False when out of memory. */
bool claims_reserve(claims *claims, const char *name, const char *stage);
/* The stage that a name is set aside for, or NULL. Needs no lock. */
const char *claims_reserver(const claims *claims, const char *name);

#endif
