/* Errors as values. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

weir_status fail_with(weir_error *error, weir_status status, const char *format, va_list arguments)
{
    vsnprintf(error->message, sizeof error->message, format, arguments);
    error->status = status;
    error->reason = WEIR_REASON_OTHER;
    error->device = 0;
    memset(error->reserved, 0, sizeof error->reserved);
    return status;
}

weir_status weir_fail(weir_error *error, weir_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_with(error, status, format, arguments);
    va_end(arguments);
    return status;
}

weir_status weir_error_prefix(weir_error *error, const char *format, ...)
{
    weir_error joined;
    va_list arguments;
    va_start(arguments, format);
    fail_with(&joined, error->status, format, arguments);
    va_end(arguments);
    strncat(joined.message, error->message, sizeof joined.message - strlen(joined.message) - 1);
    joined.reason = error->reason;
    joined.device = error->device;
    *error = joined;
    return error->status;
}

weir_status fail_too_new(weir_error *error, const char *what)
{
    return weir_fail(error, WEIR_INVALID, "%s needs a later Weir than %s", what, PACKAGE_VERSION);
}
