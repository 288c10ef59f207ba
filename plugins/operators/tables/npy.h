/* NumPy's .npy files. */
#ifndef TABLES_NPY_H
#define TABLES_NPY_H

#include <stdio.h>

#include <weir/item.h>

#include "../common/numeral.h"

#define NPY_MAGIC "\x93NUMPY"
#define NPY_OWN_ORDER (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<')

enum {
    NPY_HEADER_ROOM = 384
};

bool npy_begins(span bytes);
/* Replaces the item's payload with a tensor, of at most four times the bytes. Those are its payload
 * now. */
weir_status npy_read(span bytes, weir_item *item, weir_error *error);
/* What goes before the elements of a tensor. Gives its size. */
size_t npy_header(const weir_shape *shape, char whole[NPY_HEADER_ROOM]);
/* A tensor, an image, or a table of numbers. Trouble with the file is left for ferror() to tell. */
weir_status npy_write(const weir_item *item, FILE *file, weir_error *error);

#endif
