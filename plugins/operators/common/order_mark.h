/* The byte-order mark of UTF-8, which Windows puts before text and Excel needs there. */
#ifndef COMMON_ORDER_MARK_H
#define COMMON_ORDER_MARK_H

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Of the one that `size` bytes begin with, or 0. */
static inline size_t order_mark_size(const char *text, size_t size)
{
    size_t own = strlen(BYTE_ORDER_MARK);
    return size >= own && memcmp(text, BYTE_ORDER_MARK, own) == 0 ? own : 0;
}

#endif
