/* Bytes made of numbers, and of pieces that each begin with their length; in host byte order. */
#ifndef BASE_PIECES_H
#define BASE_PIECES_H

#include "base/text.h"

void add_count(text *out, uint64_t count);
void add_piece(text *out, const void *data, uint64_t size);
/* A piece, with its terminator. */
void add_string(text *out, const char *string);

/* Running past the end sticks. From then on there are only zeros and NULL. */
typedef struct reader {
    const char *at;
    size_t left;
    bool failed;
} reader;

/* What these point to lies among the reader's bytes, and has no alignment. */
const char *take_bytes(reader *in, uint64_t size);
const char *take_piece(reader *in, uint64_t *size);
const char *take_string(reader *in);
void take_copy(reader *in, void *to, size_t size);
uint64_t take_count(reader *in);

#endif
