/* cmocka, after the headers that it needs first. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include <weir/weir.h>

/* What the calls in a test report into. */
static weir_error error;

#define assert_ok(call) \
    do { \
        if ((call) != WEIR_OK) \
            fail_msg("%s: %s", #call, error.message); \
    } while (0)

#define assert_error(call, status, words) \
    do { \
        assert_int_equal(call, status); \
        if (!strstr(error.message, words)) \
            fail_msg("\"%s\" does not say \"%s\"", error.message, words); \
    } while (0)

/* A group's state is an engine, with the plugins that WEIR_PLUGIN_PATH names. */
static inline int make_engine(void **state)
{
    return (int)weir_engine_new(NULL, (weir_engine **)state, &error);
}

static inline int free_engine(void **state)
{
    weir_engine_free(*state);
    return 0;
}

#endif
