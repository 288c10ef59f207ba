/* Host memory from the system. Not malloc's: its arenas would keep what each thread once freed. */
#ifndef HOST_PAGES_H
#define HOST_PAGES_H

#include <stddef.h>

/* What is left of a mapping from which small requests are cut. It starts zeroed. */
typedef struct slab {
    char *rest;
    size_t left;
} slab;

/* NULL when out of memory. Calls on one slab must not overlap. */
void *pages_take(slab *slab, size_t size);
void pages_release(void *pages, size_t size);
void slab_release(slab *slab);

#endif
