/* Rows to learn from, or to test on. */
#ifndef LEARN_EXAMPLES_H
#define LEARN_EXAMPLES_H

#include <weir/value.h>

typedef struct examples {
    size_t width; /* features in a row */
    size_t count, room;
    double *features;
    weir_value **labels;
} examples;

/* Shares the label. False when out of memory. */
bool examples_add(examples *to, const double *features, const weir_value *label);
/* Only to look at. */
examples examples_part(const examples *of, size_t first, size_t count);
/* The first so many go. */
void examples_drop(examples *from, size_t count);
void examples_free(examples *examples);

/* NULL when out of memory. */
weir_value *examples_save(const examples *examples);
bool examples_restore(examples *to, const weir_value *saved);

#endif
