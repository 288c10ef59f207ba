/* Passing errors up. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdarg.h>

#include <weir/types.h>

/* Returns from the caller unless the call gives WEIR_OK. Only for where nothing needs freeing. */
#define TRY(call) \
    do { \
        weir_status tried = (call); \
        if (tried != WEIR_OK) \
            return tried; \
    } while (0)

/* WEIR_INVALID, for a struct that sets members from later headers than these. */
weir_status fail_too_new(weir_error *error, const char *what);

weir_status fail_with(weir_error *error, weir_status status, const char *format, va_list arguments)
    WEIR_PRINTF(3, 0);

#endif
