/* The conditions of `filter` and of contracts, which docs/conditions.md describes. */
#ifndef MEASURE_CONDITION_H
#define MEASURE_CONDITION_H

#include <weir/stage.h>

typedef struct condition {
    const weir_stage *stage;
    const char *key; /* that it is the value of */
    char *text;      /* on one line */
    bool uses_pixels;
    struct term *root, *newest;
} condition;

/* From the value of a key, into a zeroed condition, which must be freed whatever happens. */
weir_status condition_parse(condition *self, const weir_stage *stage, const char *key,
                            weir_error *error);
void condition_free(condition *self);

/* `pixels` is the record of that name, if the condition uses it. WEIR_FAILED if the condition has
 * no meaning for this item. */
weir_status condition_test(const condition *self, const weir_item *item, const weir_value *pixels,
                           bool *holds, weir_error *error);
/* WEIR_FAILED, with a message that quotes the condition and shows the values that decided it. */
weir_status condition_blame(const condition *self, const weir_item *item, const weir_value *pixels,
                            const char *fault, weir_error *error);

#endif
