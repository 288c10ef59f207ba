/* Passing errors up. libweir has its own, since it includes nothing from outside core/. */
#ifndef COMMON_TRY_H
#define COMMON_TRY_H

#include <weir/types.h>

/* Returns from the caller unless the call gives WEIR_OK. Only for where nothing needs freeing. */
#define TRY(call) \
    do { \
        weir_status tried = (call); \
        if (tried != WEIR_OK) \
            return tried; \
    } while (0)

#endif
