/* Writing a report's records. */
#include <stdlib.h>
#include <unistd.h>

#include "../common/record.h"
#include "report.h"

static weir_status trouble(const reporter *self, weir_error *error)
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
    draft_open(self->publisher.stage, self->name.text, opened, &descriptor, &unused);
    return stream_of(descriptor, "w+");
}

weir_status report_start(reporter *self, weir_error *error)
{
    if (self->file || self->grows)
        return WEIR_OK;
    self->file =
        self->name.length ? open_draft(self, &self->draft) : stream_of(dup(STDOUT_FILENO), "w");
    if (self->file && self->format == CSV) {
        draft *nameless = NULL;
        self->csv.spool = self->draft ? open_draft(self, &nameless) : tmpfile();
        if (nameless)
            draft_discard(nameless);
    }
    return self->file && (self->format != CSV || self->csv.spool) ? WEIR_OK : trouble(self, error);
}

static weir_status check_written(const reporter *self, bool had_memory, weir_error *error)
{
    if (ferror(self->file) || (self->csv.spool && ferror(self->csv.spool)))
        return trouble(self, error);
    return had_memory ? WEIR_OK : weir_no_memory(error);
}

static bool write_line(const reporter *self, const weir_value *record, FILE *file)
{
    return (self->format == TXT ? record_write_text : record_write_json)(record, file);
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

/* A file that grows has to be marked before most of its lines are known. */
static const char *byte_order_mark(const reporter *self, const char *header, const char *line)
{
    const weir_stage *stage = self->publisher.stage;
    bool marked = self->format == CSV && self->name.length && weir_key_bool(stage, "bom") &&
                  (weir_key_given(stage, "bom") || !is_ascii(header) || !is_ascii(line));
    return marked ? BYTE_ORDER_MARK : "";
}

static weir_status add_to_ledger(reporter *self, const weir_value *record, weir_error *error)
{
    char *header = NULL, *line = NULL;
    size_t sizes[2];
    FILE *files[] = {open_memstream(&header, &sizes[0]), open_memstream(&line, &sizes[1])};
    bool made = files[0] && files[1] &&
                (self->format == CSV ? csv_write_now(&self->csv, record, files[0], files[1])
                                     : write_line(self, record, files[1]));
    for (size_t i = 0; i < 2; i++)
        made = files[i] && fclose(files[i]) == 0 && made;
    weir_status status =
        made ? ledger_add(&self->ledger, byte_order_mark(self, header, line), header, line, error)
             : weir_no_memory(error);
    free(header);
    free(line);
    return status;
}

weir_status report_add(reporter *self, const weir_value *record, weir_error *error)
{
    if (self->grows)
        return add_to_ledger(self, record, error);
    if (report_start(self, error) != WEIR_OK)
        return WEIR_FATAL;
    bool added =
        self->format == CSV ? csv_add(&self->csv, record) : write_line(self, record, self->file);
    if (!self->draft) /* somebody may be waiting for the line */
        fflush(self->file);
    return check_written(self, added, error);
}

weir_status report_finish(reporter *self, weir_error *error)
{
    if (self->grows)
        return WEIR_OK;
    const weir_stage *stage = self->publisher.stage;
    bool mark = self->draft && weir_key_bool(stage, "bom");
    bool complete = self->format != CSV || csv_finish(&self->csv, self->file, mark);
    if (check_written(self, complete, error) != WEIR_OK)
        return WEIR_FATAL;
    FILE *file = self->file;
    self->file = NULL;
    if (fclose(file) != 0)
        return trouble(self, error);
    weir_status status = WEIR_OK;
    if (self->draft)
        status = draft_publish(&self->publisher, self->draft, self->label, &(path){0}, error);
    return status == WEIR_FAILED ? weir_error_prefix(error, "[%s]: ", weir_stage_name(stage))
                                 : status;
}
