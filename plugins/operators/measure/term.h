/* A condition as a tree: what parse.c makes and evaluate.c walks. */
#ifndef MEASURE_TERM_H
#define MEASURE_TERM_H

#include <string.h>

#include "condition.h"

/* Bits, since the type of a field is not known until there is an item. */
typedef enum type {
    TRUTH = 1,
    NUMBER = 2,
    TEXT = 4,
    LIST = 8,
    RECORD = 16,
    SCALAR = TRUTH | NUMBER | TEXT,
    UNKNOWN = SCALAR | LIST | RECORD,
} type;

/* Operators of one precedence lie together. */
typedef enum operation {
    OR,
    AND,
    EQUAL,
    UNEQUAL,
    LESS,
    AT_MOST,
    GREATER,
    AT_LEAST,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    NOT,
    NEGATE,
    HAS,
    LEN,
    ABS,
    MIN,
    MAX,
    MATCHES,
    LITERAL,
    NAME,
} operation;

typedef struct signature {
    const char *spelling;
    int arity;
    type takes, gives; /* two operands have the same type */
} signature;

extern const signature signatures[LITERAL];

typedef struct term {
    operation operation;
    type type;
    const char *place;        /* in the key's value */
    struct term *operands[2]; /* the middle of 0 < x < 1 has two parents */
    double number;            /* of a literal; a truth is 0 or 1 */
    char *text;               /* of a literal, or a name with its path */
    struct term *older;       /* for freeing */
} term;

const char *type_name(type type);
/* False if the operation cannot take these types, and then `why` says so. */
bool types_suit(operation operation, type first, type second, weir_error *why);

/* What follows "pixels" in a name, or NULL for any other name. */
static inline const char *after_pixels(const char *name)
{
    return strncmp(name, "pixels", 6) == 0 && strchr(".[", name[6]) ? name + 6 : NULL;
}

#endif
