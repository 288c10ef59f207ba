/* Requests share huge pages. With a mapping for each, a run's first batches would fault in every
 * small page, and its threads would queue for the address space. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/machine.h"
#include "base/memory.h"
#include "host/pages.h"

enum {
    SLAB = 32 << 20,
    LARGEST_CUT = SLAB / 4,
};

static void *map(size_t size)
{
    /* A system that overcommits would grant it, and kill the process once it was used. */
    if (size > 1024 * MEBIBYTE && size > usable_memory())
        return NULL;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

void *pages_take(slab *slab, size_t size)
{
    if (size > LARGEST_CUT)
        return map(size);
    size = round_up(size, (size_t)getpagesize()); /* since a release takes whole pages */
    if (size > slab->left) {
        slab_release(slab);
        if (!(slab->rest = map(SLAB)))
            return map(size);
        slab->left = SLAB;
    }
    slab->left -= size;
    slab->rest += size;
    return slab->rest - size;
}

void pages_release(void *pages, size_t size)
{
    munmap(pages, size);
}

void slab_release(slab *slab)
{
    if (slab->left)
        pages_release(slab->rest, slab->left);
    slab->left = 0;
}
