/* A report that grows line by line, and may rotate: labels.jsonl then becomes labels.1.jsonl, next
 * labels.2.jsonl, and so on. */
#ifndef FILES_LEDGER_H
#define FILES_LEDGER_H

#include "../common/order_mark.h"
#include "paths.h"

/* Starts zeroed, but for the first group. */
typedef struct ledger {
    const weir_stage *stage;
    const char *name; /* empty for standard output */
    int64_t rotate;   /* bytes, or 0 for never */
    int64_t keep;     /* archives, or 0 for all */

    bool is_open;
    int file;
    uint64_t inode;
    int64_t next_archive;
    char *header; /* that the file is known to begin with */
} ledger;

/* Goes back to `saved` after a crash. With none, a file that is there is dealt with as --existing
 * says, unless it is to be added to. */
weir_status ledger_open(ledger *self, const weir_value *saved, bool adds, weir_error *error);
/* A file begins with `mark` and `header`, which may be empty. A new header starts a new file. */
weir_status ledger_add(ledger *self, const char *mark, const char *header, const char *line,
                       weir_error *error);
/* Into a record. False when out of memory. */
bool ledger_save(const ledger *self, weir_value *state);
void ledger_close(ledger *self);

#endif
