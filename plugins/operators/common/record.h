/* One item as a line of a report. Trouble with the file is left for ferror() to tell, so false
 * means out of memory. */
#ifndef COMMON_RECORD_H
#define COMMON_RECORD_H

#include <stdio.h>

#include <weir/item.h>

/* The path, if the item has one, and then the fields. NULL when out of memory. */
weir_value *record_of(const weir_item *item);

bool record_write_json(const weir_value *record, FILE *file);
bool record_write_text(const weir_value *record, FILE *file);

#endif
