/* Getting a file's bytes. Nothing but a regular file is ever opened. */
#ifndef FILES_LOAD_H
#define FILES_LOAD_H

#include <weir/stage.h>

enum {
    TELLING_SIZE = 64
}; /* bytes at the start of a file that show its format */

/* These two give the item a payload of bytes. Of a large file that no codec knows, only the start
 * is read. */
weir_status load_file(const weir_stage *stage, weir_item *item, weir_error *error);
weir_status load_standard_input(const weir_stage *stage, weir_item *item, weir_error *error);
/* Up to `size` bytes from the start of a file; 0 if it cannot be read. */
size_t load_start(const char *path, void *start, size_t size);

#endif
