/* Making an item of each line that an inlet brings. */
#ifndef COMMON_LINES_H
#define COMMON_LINES_H

#include "inlet.h"

/* Starts zeroed, but for the first group. */
typedef struct line_reader {
    const weir_stage *stage;
    const char *key, *path; /* of the items */
    bool json;
    size_t limit;         /* bytes in a line */
    const char *bookmark; /* if set, a WEIR_POSITION is this, the bytes so far and the lines */

    uint64_t number; /* lines so far */
    size_t searched; /* bytes that are known to hold no line break */
    bool too_long;   /* the start of this line has been thrown away */
} line_reader;

/* Emits every whole line that is waiting, and the rest too if the inlet has ended. */
weir_status lines_emit(line_reader *self, inlet *inlet, weir_emitter *out, weir_error *error);

#endif
