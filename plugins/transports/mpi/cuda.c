/* Buffers on NVIDIA's cards, which a CUDA-aware MPI takes by their addresses. It works on them
 * through the calling thread's context, in whichever call it happens to make progress. */
#include <dlfcn.h>
#include <string.h>

#include "link.h"

#include <mpi-ext.h>

bool link_reaches(const char *driver)
{
#ifdef OMPI_HAVE_MPI_EXT_CUDA
    return strcmp(driver, "cuda") == 0 && MPIX_Query_cuda_support();
#else
    (void)driver;
    return false;
#endif
}

/* The driver's library is loaded, and stays so, since there is a context of it. */
weir_status card_adopt(card *card, void *context, weir_error *error)
{
    void *library = card->push ? NULL : dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (library) {
        card->push = dlsym(library, "cuCtxPushCurrent_v2");
        card->pop = dlsym(library, "cuCtxPopCurrent_v2");
        dlclose(library);
    }
    if (!card->push || !card->pop)
        return weir_fail(error, WEIR_FATAL, "cannot give MPI the CUDA context");
    card->context = context;
    return WEIR_OK;
}

/* A failure here shows as one of MPI's. */
void card_enter(const card *card)
{
    if (card->context)
        card->push(card->context);
}

void card_leave(const card *card)
{
    if (card->context)
        card->pop(&(void *){NULL});
}
