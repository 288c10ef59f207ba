/* The sink for fields: one record for each item, in one file or on standard output. */
#include <stdlib.h>
#include <string.h>

#include "../common/record.h"
#include "report.h"

enum {
    APPEND_AUTO,
    APPEND_YES,
    APPEND_NO
};

static const weir_param params[] = {
    {"path", WEIR_TEXT, "A file inside OUT, or - for standard output; otherwise the stage's name",
     .fallback = NULL},
    {"format", WEIR_CHOICE, "Unless the file's extension says it", .choices = "jsonl,csv,txt"},
    {"bom", WEIR_BOOL, "Mark a CSV file that is not ASCII as UTF-8, which Excel needs",
     .fallback = "yes"},
    {"append", WEIR_CHOICE, "Add each line as it comes; with yes, to a file that is there",
     .choices = "auto,yes,no", .incidental = true},
    {"rotate", WEIR_SIZE, "Start a new file at this size, and number the old one", .min = 1,
     .max = 0x1p50, .incidental = true},
    {"keep", WEIR_INT, "How many of the numbered files to keep; otherwise all", .min = 1,
     .max = 1e6, .incidental = true},
    {0},
};

/* A whole report is made anew in each run, so a journal has to bring it every input again. */
static weir_status choose_manner(weir_stage *stage, weir_error *error)
{
    reporter *self = weir_stage_state(stage);
    const weir_request *request = weir_stage_request(stage);
    int64_t append = weir_key_int(stage, "append");
    bool must = weir_key_given(stage, "rotate") || (request->resume && !weir_stage_recalls(stage));
    if (must && append == APPEND_NO)
        return weir_key_error(stage, "append", error, "has to append, since it %s",
                              weir_key_given(stage, "rotate") ? "rotates"
                                                              : "goes on from where it stopped");
    self->grows = must || append == APPEND_YES || (append == APPEND_AUTO && request->live);
    weir_stage_depends_on(stage, &self->grows, sizeof self->grows);
    self->ledger = (ledger){stage, self->name.text, weir_key_int(stage, "rotate"),
                            .keep = weir_key_int(stage, "keep")};
    return WEIR_OK;
}

static weir_status open_report(weir_stage *stage, weir_error *error)
{
    reporter *self = weir_stage_state(stage);
    char label[256];
    snprintf(label, sizeof label, "[%s]", weir_stage_name(stage));
    self->label = weir_item_new(weir_stage_engine(stage), label);
    if (!self->label || !publisher_open(&self->publisher, stage))
        return weir_no_memory(error);
    self->unwanted = weir_stage_request(stage)->dry_run;
    weir_status status = report_choose_name(stage, error);
    return status == WEIR_OK ? choose_manner(stage, error) : status;
}

static weir_status restore(weir_stage *stage, const weir_value *state, weir_error *error)
{
    reporter *self = weir_stage_state(stage);
    if (weir_count_of(state))
        self->saved = weir_value_share(state);
    return csv_set_columns(&self->csv, weir_record_get(state, "columns")) ? WEIR_OK
                                                                          : weir_no_memory(error);
}

static weir_status begin(weir_stage *stage, weir_error *error)
{
    reporter *self = weir_stage_state(stage);
    bool adds = weir_key_int(stage, "append") == APPEND_YES;
    weir_status status = report_check_existing(stage, adds, error);
    if (status != WEIR_OK || self->unwanted)
        return status;
    if (self->name.length)
        drafts_sweep(stage, folder_of(self->name.text).text, false);
    return self->grows ? ledger_open(&self->ledger, self->saved, adds, error) : WEIR_OK;
}

static weir_value *save(weir_stage *stage)
{
    const reporter *self = weir_stage_state(stage);
    weir_value *state = weir_record();
    if (!self->grows || self->unwanted ||
        (ledger_save(&self->ledger, state) &&
         weir_record_set(state, "columns", csv_columns(&self->csv))))
        return state;
    weir_value_free(state);
    return NULL;
}

static void release(weir_stage *stage)
{
    reporter *self = weir_stage_state(stage);
    if (self->file)
        fclose(self->file);
    if (self->csv.spool)
        fclose(self->csv.spool);
    if (self->draft)
        draft_discard(self->draft);
    ledger_close(&self->ledger);
    weir_value_free(self->saved);
    csv_free(&self->csv);
    weir_item_free(self->label);
}

/* The notes are records as JSON, each with its terminator. */
static bool remember(weir_stage *stage, const weir_value *record)
{
    const reporter *self = weir_stage_state(stage);
    if (self->grows || !weir_stage_recalls(stage))
        return true;
    char *json = weir_to_json(record);
    bool kept = json && weir_stage_remember(stage, json, strlen(json) + 1);
    free(json);
    return kept;
}

static weir_status commit(weir_stage *stage, const weir_item *item, void *draft, weir_error *error)
{
    (void)draft;
    reporter *self = weir_stage_state(stage);
    if (self->unwanted)
        return WEIR_DROPPED;
    weir_value *record = record_of(item);
    weir_status status =
        record && remember(stage, record) ? report_add(self, record, error) : weir_no_memory(error);
    weir_value_free(record);
    return status;
}

static weir_status replay(weir_stage *stage, const char *notes, size_t size, weir_error *error)
{
    reporter *self = weir_stage_state(stage);
    weir_status status = WEIR_OK;
    for (size_t at = 0, length; at < size && status == WEIR_OK && !self->unwanted;
         at += length + 1) {
        length = strnlen(notes + at, size - at);
        weir_value *record = weir_from_json(notes + at, length);
        status = record ? report_add(self, record, error)
                        : weir_fail(error, WEIR_FATAL, "the journal has a damaged line of [%s]",
                                    weir_stage_name(stage));
        weir_value_free(record);
    }
    return status;
}

/* Any marker begins the report, so that a place which cannot be written is found early. */
static weir_status mark(weir_stage *stage, const weir_marker *marker, weir_error *error)
{
    reporter *self = weir_stage_state(stage);
    if (self->unwanted)
        return WEIR_OK;
    if (report_start(self, error) != WEIR_OK)
        return WEIR_FATAL;
    return marker->kind == WEIR_STREAM_END ? report_finish(self, error) : WEIR_OK;
}

static weir_status screen(weir_stage *stage, const weir_item *item, weir_error *error)
{
    (void)item, (void)error;
    const reporter *self = weir_stage_state(stage);
    return self->unwanted ? WEIR_DROPPED : WEIR_OK;
}

const weir_operator weir_report = {
    .size = sizeof(weir_operator),
    .name = "report",
    .help =
        "Write each item's path and fields as JSON Lines, CSV or text\n"
        "One record an item, in input order. The file appears whole when the run ends, or "
        "grows line by line in a watch or behind another live source. Without "
        "-o and a path, it goes to standard output; as the only sink, to a file that -o names. "
        "In CSV, lists and records become columns such as labels[0].score, and text that a "
        "spreadsheet would take for a formula, a number or a date gets an apostrophe before it.",
    .params = WEIR_PARAMS(params),
    .ports = {.takes = {WEIR_ANY}, .fields_only = true},
    .sink = {.commit = commit, .mark = mark, .screen = screen, .replay = replay},
    .state_size = sizeof(reporter),
    .prepare = report_check_keys,
    .open = open_report,
    .release = release,
    .save = save,
    .restore = restore,
    .begin = begin,
};
