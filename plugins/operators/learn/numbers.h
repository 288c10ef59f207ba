/* Arrays of numbers as values, for a model's file and a journal. */
#ifndef LEARN_NUMBERS_H
#define LEARN_NUMBERS_H

#include <weir/value.h>

/* Frees the value, and gives NULL, unless it was `built`. */
weir_value *value_if(bool built, weir_value *value);
/* Of WEIR_F32 or WEIR_F64. What is not finite becomes null. NULL when out of memory. */
weir_value *numbers_to_list(const void *numbers, weir_sample sample, size_t count);
/* False unless the list has that many numbers, all of which fit. For WEIR_F64, null is NaN. */
bool numbers_from_list(const weir_value *list, void *numbers, weir_sample sample, size_t count);
bool is_number(const weir_value *value);

#endif
