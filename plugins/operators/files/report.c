/* The sink for fields: one record for each item, in one file or on standard output. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include <weir/operator.h>

#include "csv.h"
#include "naming.h"
#include "publish.h"
#include "record.h"

typedef enum format {
    JSONL,
    CSV,
    TXT,
    NO_FORMAT
} format;

static const char *const extensions[] = {"jsonl", "csv", "txt"};

static const weir_param params[] = {
    {"path", WEIR_TEXT, "A file inside OUT, or - for standard output; otherwise the stage's name",
     .fallback = NULL},
    {"format", WEIR_CHOICE, "Unless the file's extension says it", .choices = "jsonl,csv,txt"},
    {"bom", WEIR_BOOL, "Mark a CSV file that is not ASCII as UTF-8, which Excel needs",
     .fallback = "yes"},
    {0},
};

typedef struct reporter {
    format format;
    path name;        /* empty for standard output */
    weir_item *label; /* stands for the report where an output is said to be an input's */
    publisher publisher;
    bool unwanted; /* in a dry run, or since an earlier report is to stay */

    draft *draft;
    FILE *file; /* from the first item or marker on */
    csv csv;
} reporter;

static format format_of(const char *name)
{
    format found = JSONL;
    while (found < NO_FORMAT && strcasecmp(extension_of(name), extensions[found]) != 0)
        found++;
    return found;
}

static weir_status follow_extension(weir_stage *stage, const char *name, weir_error *error)
{
    reporter *self = weir_stage_state(stage);
    format implied = format_of(name);
    if (!weir_key_given(stage, "format") && implied == NO_FORMAT)
        return weir_key_error(stage, "path", error,
                              "cannot tell the format of %s; end it in .jsonl, .csv or .txt, or "
                              "give a format",
                              name);
    if (!weir_key_given(stage, "format"))
        self->format = implied;
    else if (implied != NO_FORMAT && implied != TXT && implied != self->format)
        return weir_key_error(stage, "format", error, "writes %s, which does not suit the name %s",
                              extensions[self->format], name);
    return WEIR_OK;
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    reporter *self = weir_stage_state(stage);
    const char *name = weir_key_text(stage, "path");
    self->format = (format)weir_key_int(stage, "format");
    if (!name || strcmp(name, "-") == 0)
        return WEIR_OK;
    const char *fault = strpbrk(name, "{}") ? "has a {name}, though it is one file for all items"
                        : !*base_name(name) ? "names no file"
                                            : template_fault(name);
    if (fault)
        return weir_key_error(stage, "path", error, "has a path that %s", fault);
    return follow_extension(stage, name, error);
}

/* Other tables are refused for their format, rather than taken for the name of a folder. */
static bool names_report(const char *output)
{
    static const char *const others[] = {"json", "tsv", "xlsx"};
    bool table = format_of(output) != NO_FORMAT;
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        table |= strcasecmp(extension_of(output), others[i]) == 0;
    return table && !is_folder(output);
}

static weir_status choose_name(weir_stage *stage, weir_error *error)
{
    reporter *self = weir_stage_state(stage);
    const weir_request *request = weir_stage_request(stage);
    const char *output = request->output ? request->output : "";
    const char *name = weir_key_text(stage, "path");
    if (request->sink_count == 1 && names_report(output)) {
        path_join(&self->name, output);
        return follow_extension(stage, output, error);
    }
    if (strcmp(output, "-") == 0 || (name ? strcmp(name, "-") == 0 : !*output))
        return WEIR_OK;
    path_join(&self->name, output);
    if (name) {
        path_resolve(&self->name, name);
    } else {
        path_join(&self->name, base_name(weir_stage_name(stage)));
        path_add(&self->name, ".", 1);
        path_add(&self->name, extensions[self->format], strlen(extensions[self->format]));
    }
    return WEIR_OK;
}

/* Reports are published last, so they take their names before the run. */
static weir_status reserve_name(weir_stage *stage, weir_error *error)
{
    const reporter *self = weir_stage_state(stage);
    claims *claims = self->publisher.claims;
    const char *name = self->name.length ? self->name.text : "standard output";
    const char *other = claims_reserver(claims, name);
    if (self->name.too_long)
        return weir_key_error(stage, "path", error, "has a path that is too long");
    if (other)
        return weir_key_error(stage, "path", error, "cannot share %s with [%s]; give it a path",
                              name, other);
    return claims_reserve(claims, name, weir_stage_name(stage)) ? WEIR_OK : weir_no_memory(error);
}

static bool is_input_list(const weir_request *request, const char *name)
{
    struct stat own, list;
    for (size_t i = 0; i < request->input_count && stat(name, &own) == 0; i++)
        if (*request->inputs[i] == '@' && stat(request->inputs[i] + 1, &list) == 0 &&
            same_file(&own, &list))
            return true;
    return false;
}

/* A report that could not be published is known to be so before any work is done. */
static weir_status check_existing(weir_stage *stage, weir_error *error)
{
    reporter *self = weir_stage_state(stage);
    const weir_request *request = weir_stage_request(stage);
    if (!self->name.length) {
        if (request->dry_run)
            weir_stage_announce(stage, self->label, "-");
        return WEIR_OK;
    }
    if (request->existing != WEIR_EXISTING_NUMBER && is_input_list(request, self->name.text))
        return weir_fail(error, WEIR_INVALID, "the report %s would overwrite the list of inputs",
                         self->name.text);
    weir_status status = foresee(&self->publisher, self->name.text, self->label, error);
    self->unwanted |= status == WEIR_DROPPED;
    if (status != WEIR_FAILED)
        return status == WEIR_DROPPED ? WEIR_OK : status;
    weir_error_prefix(error, "[%s]: ", weir_stage_name(stage));
    return WEIR_INVALID;
}

static weir_status open_report(weir_stage *stage, weir_error *error)
{
    reporter *self = weir_stage_state(stage);
    char label[256];
    snprintf(label, sizeof label, "[%s]", weir_stage_name(stage));
    self->label = weir_item_new(weir_stage_engine(stage), label);
    self->publisher =
        (publisher){stage, weir_stage_shared(stage, "files.claims", claims_create, claims_destroy)};
    if (!self->label || !self->publisher.claims)
        return weir_no_memory(error);
    self->unwanted = weir_stage_request(stage)->dry_run;
    weir_status status = choose_name(stage, error);
    if (status == WEIR_OK)
        status = reserve_name(stage, error);
    return status == WEIR_OK ? check_existing(stage, error) : status;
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
    csv_free(&self->csv);
    weir_item_free(self->label);
}

static weir_status cannot_write(const reporter *self, weir_error *error)
{
    return weir_fail(error, WEIR_FATAL, "cannot write %s: %m",
                     self->name.length ? self->name.text : "to standard output");
}

static FILE *stream_of(int descriptor, const char *mode)
{
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

/* A hidden file beside the report. NULL leaves the cause in errno. */
static FILE *open_draft(const reporter *self, draft **opened)
{
    int descriptor = -1;
    weir_error unused;
    draft_open(self->name.text, opened, &descriptor, &unused);
    return stream_of(descriptor, "w+");
}

/* Not in `open`, so that a run which turns out to be wrong usage leaves nothing behind. */
static weir_status begin(reporter *self, weir_error *error)
{
    if (self->file)
        return WEIR_OK;
    self->file =
        self->name.length ? open_draft(self, &self->draft) : stream_of(dup(STDOUT_FILENO), "w");
    if (self->file && self->format == CSV) {
        draft *nameless = NULL;
        self->csv.spool = self->draft ? open_draft(self, &nameless) : tmpfile();
        if (nameless)
            draft_discard(nameless);
    }
    return self->file && (self->format != CSV || self->csv.spool) ? WEIR_OK
                                                                  : cannot_write(self, error);
}

static weir_status check_written(const reporter *self, bool had_memory, weir_error *error)
{
    if (ferror(self->file) || (self->csv.spool && ferror(self->csv.spool)))
        return cannot_write(self, error);
    return had_memory ? WEIR_OK : weir_no_memory(error);
}

static weir_status commit(weir_stage *stage, const weir_item *item, void *draft, weir_error *error)
{
    (void)draft;
    reporter *self = weir_stage_state(stage);
    if (self->unwanted)
        return WEIR_DROPPED;
    if (begin(self, error) != WEIR_OK)
        return WEIR_FATAL;
    weir_value *record = record_of(item);
    bool added = record && (self->format == CSV   ? csv_add(&self->csv, record)
                            : self->format == TXT ? record_write_text(record, self->file)
                                                  : record_write_json(record, self->file));
    weir_value_free(record);
    if (!self->draft) /* somebody may be waiting for the line */
        fflush(self->file);
    return check_written(self, added, error);
}

static weir_status finish(weir_stage *stage, weir_error *error)
{
    reporter *self = weir_stage_state(stage);
    bool mark = self->draft && weir_key_bool(stage, "bom");
    bool complete = self->format != CSV || csv_finish(&self->csv, self->file, mark);
    if (check_written(self, complete, error) != WEIR_OK)
        return WEIR_FATAL;
    FILE *file = self->file;
    self->file = NULL;
    if (fclose(file) != 0)
        return cannot_write(self, error);
    draft *whole = self->draft;
    self->draft = NULL;
    weir_status status =
        whole ? draft_publish(&self->publisher, whole, self->label, error) : WEIR_OK;
    return status == WEIR_FAILED ? weir_error_prefix(error, "[%s]: ", weir_stage_name(stage))
                                 : status;
}

/* Any marker begins the report, so that a place which cannot be written is found early. */
static weir_status mark(weir_stage *stage, const weir_marker *marker, weir_error *error)
{
    reporter *self = weir_stage_state(stage);
    if (self->unwanted)
        return WEIR_OK;
    if (begin(self, error) != WEIR_OK)
        return WEIR_FATAL;
    return marker->kind == WEIR_STREAM_END ? finish(stage, error) : WEIR_OK;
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
        "One record an item, in input order. The file appears whole when the run ends. Without "
        "-o and a path, it goes to standard output; as the only sink, to a file that -o names. "
        "In CSV, lists and records become columns such as labels[0].score, and text that a "
        "spreadsheet would take for a formula, a number or a date gets an apostrophe before it.",
    .params = WEIR_PARAMS(params),
    .ports = {.takes = {WEIR_ANY}, .fields_only = true},
    .sink = {.commit = commit, .mark = mark, .screen = screen},
    .state_size = sizeof(reporter),
    .prepare = prepare,
    .open = open_report,
    .release = release,
};
