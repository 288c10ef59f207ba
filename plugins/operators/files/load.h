/* Getting a file's bytes. Nothing but a regular file is ever opened. */
#ifndef FILES_LOAD_H
#define FILES_LOAD_H

#include <weir/item.h>

/* These two give the item a payload of bytes. */
weir_status load_file(const char *path, weir_item *item, weir_error *error);
weir_status load_standard_input(weir_item *item, weir_error *error);
/* Up to `size` bytes from the start of a file; 0 if it cannot be read. */
size_t load_start(const char *path, void *start, size_t size);

#endif
