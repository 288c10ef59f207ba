/* Arrays of any sample type. */
#ifndef TABLES_SAMPLES_H
#define TABLES_SAMPLES_H

#include <weir/types.h>

/* An image as a tensor of rows, columns and, unless it is gray, channels. A tensor as it is. */
weir_shape as_tensor(const weir_shape *shape);
bool is_whole(weir_sample sample);
/* Of a sample type that `is_whole`. */
int64_t whole_at(const void *array, weir_sample sample, size_t index);
double real_at(const void *array, weir_sample sample, size_t index);

#endif
