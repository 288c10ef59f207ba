/* What keeps a pipeline from becoming a Flink job. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "outline.h"

static weir_status refuse_operator(const outline *self, const stage *stage, weir_error *error)
{
    const char *why = is_word(stage->role, "source")
                          ? "cannot take from a monitored folder; use read, lines or socket"
                      : is_word(stage->role, "sink")
                          ? "cannot wait for Flink's checkpoints; use write, write_bytes or report"
                          : "keeps state that Flink cannot share out; of such, only window can go";
    return refuse(self, stage, "op", error, "%s %s", stage->op, why);
}

static weir_status check_source(const outline *self, const stage *stage, weir_error *error)
{
    static const char *const bins[] = {"done_dir", "failed_dir"};
    if (stage != self->stages)
        return refuse(self, stage, NULL, error, "a job has one source, which is [%s]",
                      self->stages->name);
    for (size_t i = 0; i < sizeof bins / sizeof *bins; i++)
        if (key_of(stage, bins[i]))
            return refuse(self, stage, bins[i], error,
                          "Flink reads an input again after a failure, so none may move to %s",
                          bins[i]);
    return WEIR_OK;
}

static weir_status check_window(const outline *self, const stage *stage, weir_error *error)
{
    static const char *const times[] = {"seconds", "slide", "lateness"};
    for (size_t i = 0; i < sizeof times / sizeof *times && key_of(stage, "seconds"); i++)
        if (llround(number_in(stage->keys, times[i], 0) * 1e6) % 1000)
            return refuse(self, stage, times[i], error, "Flink counts %s in whole milliseconds",
                          times[i]);
    return WEIR_OK;
}

static bool share_parts(const stage *report, const char *folder, const stage *other)
{
    if (other->kind != REPORT || strcmp(report_format(report), report_format(other)) != 0)
        return false;
    char *own = report_folder(other);
    bool same = strcmp(own, folder) == 0;
    free(own);
    return same;
}

static weir_status check_report(const outline *self, const stage *report, weir_error *error)
{
    char *folder = report_folder(report);
    bool taken = !*folder || *folder == '.' || strcmp(folder, "failures") == 0 ||
                 strchr(folder, '\\'); /* which Flink takes for a slash, even in ..\.. */
    for (const stage *other = self->stages; other < report; other++)
        taken |= share_parts(report, folder, other);
    if (taken)
        refuse(self, report, "path", error,
               "it cannot have the folder OUT/%s to itself; give it another path", folder);
    free(folder);
    return taken ? WEIR_INVALID : WEIR_OK;
}

static weir_status check_names(const outline *self, const stage *stage, weir_error *error)
{
    if (!names_files_by(stage, "{index}") && !names_files_by(stage, "{index:"))
        return WEIR_OK;
    const char *name = key_of(stage, "name");
    return refuse(self, stage, name && strstr(name, "{index") ? "name" : "dir", error,
                  "Flink's inputs have no one order, and so no {index}");
}

static weir_status check_stage(const outline *self, const stage *stage, weir_error *error)
{
    switch (stage->kind) {
    case PICTURE_SOURCE:
    case LINE_SOURCE:
        return check_source(self, stage, error);
    case WINDOW:
        return check_window(self, stage, error);
    case REPORT:
        return check_report(self, stage, error);
    case FILE_SINK:
        return check_names(self, stage, error);
    case UNEXPORTABLE:
        return refuse_operator(self, stage, error);
    default:
        return WEIR_OK;
    }
}

weir_status check_exportable(const outline *self, weir_error *error)
{
    for (size_t i = 0; i < self->stage_count; i++)
        TRY(check_stage(self, &self->stages[i], error));
    return WEIR_OK;
}
