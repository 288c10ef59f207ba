/* What the files of `report` share. */
#ifndef FILES_REPORT_H
#define FILES_REPORT_H

#include <weir/operator.h>

#include "csv.h"
#include "ledger.h"
#include "publish.h"

typedef enum format {
    JSONL,
    CSV,
    TXT,
    NO_FORMAT
} format;

typedef struct reporter {
    format format;
    path name;        /* empty for standard output */
    weir_item *label; /* stands for the report where an output is said to be an input's */
    publisher publisher;
    bool unwanted; /* in a dry run, or since an earlier report is to stay */
    csv csv;

    bool grows; /* line by line, in the ledger; otherwise it appears whole, from the draft */
    ledger ledger;
    weir_value *saved;
    draft *draft;
    FILE *file; /* from the first item or marker on */
} reporter;

/* report_name.c */
weir_status report_check_keys(weir_stage *stage, weir_error *error);
weir_status report_choose_name(weir_stage *stage, weir_error *error);
/* A report that could not be published is known to be so before any work is done. */
weir_status report_check_existing(weir_stage *stage, bool adds, weir_error *error);

/* report_lines.c */
/* Not in `begin`, so that a run which turns out to be wrong usage leaves nothing behind. */
weir_status report_start(reporter *self, weir_error *error);
weir_status report_add(reporter *self, const weir_value *record, weir_error *error);
weir_status report_finish(reporter *self, weir_error *error);

#endif
