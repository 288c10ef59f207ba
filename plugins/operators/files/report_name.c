/* Where a report goes, and in which format. */
#include <string.h>
#include <strings.h>

#include "naming.h"
#include "report.h"
#include "twins.h"

static const char *const extensions[] = {"jsonl", "csv", "txt"};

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

static void add_usual_name(path *name, const weir_stage *stage)
{
    const reporter *self = weir_stage_state(stage);
    path_join(name, base_name(weir_stage_name(stage)));
    path_add(name, ".", 1);
    path_add(name, extensions[self->format], strlen(extensions[self->format]));
}

weir_status report_check_keys(weir_stage *stage, weir_error *error)
{
    reporter *self = weir_stage_state(stage);
    const char *name = weir_key_text(stage, "path");
    self->format = (format)weir_key_int(stage, "format");
    if (!name) { /* without an OUT it would go to standard output, and so may have no twin */
        path usual = {0};
        add_usual_name(&usual, stage);
        return twins_check(stage, usual.text, false, error);
    }
    if (strcmp(name, "-") == 0)
        return twins_check(stage, name, true, error);
    const char *fault = strpbrk(name, "{}") ? "has a {name}, though it is one file for all items"
                        : !*base_name(name) ? "names no file"
                                            : template_fault(name);
    if (fault)
        return weir_key_error(stage, "path", error, "has a path that %s", fault);
    weir_status status = follow_extension(stage, name, error);
    return status == WEIR_OK ? twins_check(stage, name, true, error) : status;
}

/* Other tables are refused for their format, rather than taken for the name of a folder. */
static bool names_report(const char *output)
{
    bool table = format_of(output) != NO_FORMAT || is_listed("json,tsv,xlsx", extension_of(output));
    return table && !is_folder(output);
}

static weir_status choose_name(weir_stage *stage, weir_error *error)
{
    reporter *self = weir_stage_state(stage);
    const weir_request *request = weir_stage_request(stage);
    const char *output = request->output ? request->output : "";
    const char *name = weir_key_text(stage, "path");
    if (request->sink_count == 1 && names_report(output)) {
        weir_stage_declare(stage, WEIR_OUT_IS_FILE);
        path_join(&self->name, output);
        return follow_extension(stage, output, error);
    }
    if (strcmp(output, "-") == 0 || (name ? strcmp(name, "-") == 0 : !*output))
        return WEIR_OK;
    path_join(&self->name, output);
    if (name)
        path_resolve(&self->name, name);
    else
        add_usual_name(&self->name, stage);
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

weir_status report_choose_name(weir_stage *stage, weir_error *error)
{
    weir_status status = choose_name(stage, error);
    return status == WEIR_OK ? reserve_name(stage, error) : status;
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

weir_status report_check_existing(weir_stage *stage, bool adds, weir_error *error)
{
    reporter *self = weir_stage_state(stage);
    const weir_request *request = weir_stage_request(stage);
    if (!self->name.length) {
        if (request->dry_run)
            weir_stage_announce(stage, self->label, "-");
        return WEIR_OK;
    }
    bool in_place = self->grows || request->existing != WEIR_EXISTING_NUMBER;
    if (in_place && is_input_list(request, self->name.text))
        return weir_fail(error, WEIR_INVALID, "the report %s would overwrite the list of inputs",
                         self->name.text);
    struct stat file;
    bool there = self->grows && stat(self->name.text, &file) == 0;
    if (there && (!S_ISREG(file.st_mode) || weir_stage_is_input(stage, self->name.text)))
        return weir_fail(error, WEIR_INVALID, "the report %s is an input, or no regular file",
                         self->name.text);
    if (there && (adds || self->saved || !file.st_size) && !request->dry_run)
        return WEIR_OK;
    weir_status status = foresee(&self->publisher, self->name.text, self->label, error);
    self->unwanted |= status == WEIR_DROPPED;
    if (status != WEIR_FAILED)
        return status == WEIR_DROPPED ? WEIR_OK : status;
    weir_error_prefix(error, "[%s]: ", weir_stage_name(stage));
    return WEIR_INVALID;
}
