/* Calling the C library from a program that may have its own use for a name such as `close`. */
#ifndef OFFLOAD_LIBC_H
#define OFFLOAD_LIBC_H

#include <dlfcn.h>

/* The library's function, where the linker would prefer whatever the program calls so. It is for
 * the names that ISO C leaves free, and for qsort, which textbooks take. An allocator is called
 * directly, since the program's own has to serve all. A static program has no library to ask. */
#define LIBC(name) \
    (__extension__({ \
        static void *found_; \
        if (!found_) \
            found_ = dlsym(RTLD_NEXT, #name); \
        found_ ? (__typeof__(&(name)))found_ : (name); \
    }))

#endif
