/* Arrays with an entry for each of perhaps millions of names. They have pages of their own, since
 * malloc would keep every size that they outgrow. */
#ifndef FILES_PAGES_H
#define FILES_PAGES_H

#include <sys/mman.h>

/* Like realloc, but the new part is zero. */
static inline void *pages_grow(void *pages, size_t old_size, size_t size)
{
    pages = pages ? mremap(pages, old_size, size, MREMAP_MAYMOVE)
                  : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static inline void pages_free(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}

#endif
