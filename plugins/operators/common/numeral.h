/* Numbers to and from text, exactly and whatever the locale. */
#ifndef COMMON_NUMERAL_H
#define COMMON_NUMERAL_H

#include <weir/types.h>

/* In each byte of a word. */
#define ONES UINT64_C(0x0101010101010101)

enum {
    LONGEST_NUMERAL = 400, /* bytes; a longer one is no number */
    NUMERAL_ROOM = 32,     /* for one that is written */
};

/* Bytes with no terminator. */
typedef struct span {
    const char *start, *end;
} span;

static inline size_t span_size(span text)
{
    return (size_t)(text.end - text.start);
}

/* Whatever its case. */
bool span_is(span text, const char *word);

typedef enum numeral_kind {
    NO_NUMERAL,
    NUMERAL_WHOLE,
    NUMERAL_CODE, /* digits that a number would not keep: a leading zero, or too many */
    NUMERAL_REAL,
} numeral_kind;

typedef struct numeral {
    double real;   /* of any kind, correctly rounded */
    int64_t whole; /* of NUMERAL_WHOLE */
} numeral;

/* `decimal` is a point or a comma. The other, a space or an apostrophe may part thousands. */
numeral_kind numeral_read(span text, char decimal, numeral *value);

/* These write no terminator, and return the end. */
char *numeral_write_whole(char *to, int64_t value);
/* Enough digits, and seldom more, to read back as the same double or, if `single`, the same float.
 */
char *numeral_write_real(char *to, double value, bool single, char decimal);

#endif
