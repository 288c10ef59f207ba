/* What the engine does with values beyond the public API. */
#ifndef BASE_VALUE_H
#define BASE_VALUE_H

#include <weir/value.h>

/* A new record with the members of both, either of which may be NULL. The first wins. */
weir_value *record_merge(const weir_value *first, const weir_value *second);
/* Ends a chain of stores: frees a value that was not wholly built, and gives NULL. */
weir_value *value_unless_failed(weir_value *value, bool built);

#endif
