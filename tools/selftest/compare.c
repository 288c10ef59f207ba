/* Holding what a case gave against its answer. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "selftest.h"

static bool is_number(const weir_value *value)
{
    return weir_type_of(value) == WEIR_VALUE_INT || weir_type_of(value) == WEIR_VALUE_REAL;
}

static bool agrees(const weir_value *found, const weir_value *expected, double tolerance)
{
    if (is_number(found) && is_number(expected)) {
        /* The host's libm has a say in the last digit of a field. */
        double wanted = weir_as_real(expected);
        return fabs(weir_as_real(found) - wanted) <= tolerance + 1e-12 * fabs(wanted);
    }
    if (weir_type_of(found) != weir_type_of(expected))
        return false;
    if (weir_type_of(found) == WEIR_VALUE_TEXT)
        return strcmp(weir_as_text(found), weir_as_text(expected)) == 0;
    return weir_as_bool(found) == weir_as_bool(expected);
}

static weir_status differ(const weir_value *found, const weir_value *expected, weir_error *error)
{
    char *is = found ? weir_to_json(found) : NULL, *should = weir_to_json(expected);
    weir_fail(error, WEIR_FAILED, " is %s and should be %s", is ? is : "missing",
              should ? should : "otherwise");
    free(is);
    free(should);
    return WEIR_FAILED;
}

/* A message is built from its end, as each level puts its part of the path before it. */
static weir_status compare_at(const weir_value *found, const weir_value *expected, double tolerance,
                              const char *dot, weir_error *error)
{
    if (!agrees(found, expected, tolerance))
        return differ(found, expected, error);
    if (weir_type_of(expected) == WEIR_VALUE_LIST) {
        if (weir_count_of(found) != weir_count_of(expected))
            return weir_fail(error, WEIR_FAILED, " has %zu elements and should have %zu",
                             weir_count_of(found), weir_count_of(expected));
        for (size_t i = 0; i < weir_count_of(expected); i++)
            if (compare_at(weir_list_get(found, i), weir_list_get(expected, i), tolerance, ".",
                           error) != WEIR_OK)
                return weir_error_prefix(error, "[%zu]", i);
    }
    for (const char *name = NULL; (name = weir_record_next(expected, name));)
        if (compare_at(weir_record_get(found, name), weir_record_get(expected, name), tolerance,
                       ".", error) != WEIR_OK)
            return weir_error_prefix(error, "%s%s", dot, name);
    return WEIR_OK;
}

weir_status compare(const weir_value *found, const weir_value *expected, double tolerance,
                    weir_error *error)
{
    return compare_at(found, expected, tolerance, "", error);
}
