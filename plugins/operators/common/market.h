/* Matrix Market files. */
#ifndef COMMON_MARKET_H
#define COMMON_MARKET_H

#include "numeral.h"

enum {
    MARKET_LONGEST_SIDE = 1 << 28
};

/* Counted from 0. Entries in the same place add up. */
typedef struct market_entry {
    uint32_t row, column;
    double value;
} market_entry;

typedef struct market {
    uint32_t rows, columns;
    market_entry *entries; /* with both halves of a symmetric matrix */
    size_t count;
} market;

bool market_begins(span bytes);
/* The caller frees the entries, also after a failure. They take at most 16 times the bytes. */
weir_status market_read(span bytes, market *matrix, weir_error *error);

#endif
