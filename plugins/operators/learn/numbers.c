/* Arrays of numbers as values. */
#include <float.h>
#include <math.h>

#include "numbers.h"

weir_value *value_if(bool built, weir_value *value)
{
    if (built)
        return value;
    weir_value_free(value);
    return NULL;
}

bool is_number(const weir_value *value)
{
    return weir_type_of(value) == WEIR_VALUE_INT || weir_type_of(value) == WEIR_VALUE_REAL;
}

weir_value *numbers_to_list(const void *numbers, weir_sample sample, size_t count)
{
    const float *floats = numbers;
    const double *doubles = numbers;
    weir_value *list = weir_list();
    bool built = list;
    for (size_t i = 0; i < count && built; i++)
        built = weir_list_add(list, weir_real(sample == WEIR_F32 ? floats[i] : doubles[i]));
    return value_if(built, list);
}

bool numbers_from_list(const weir_value *list, void *numbers, weir_sample sample, size_t count)
{
    if (weir_type_of(list) != WEIR_VALUE_LIST || weir_count_of(list) != count)
        return false;
    for (size_t i = 0; i < count; i++) {
        const weir_value *entry = weir_list_get(list, i);
        double number = is_number(entry) ? weir_as_real(entry) : NAN;
        if (sample == WEIR_F64)
            ((double *)numbers)[i] = number;
        else if (fabs(number) <= FLT_MAX)
            ((float *)numbers)[i] = (float)number;
        else
            return false;
    }
    return true;
}
