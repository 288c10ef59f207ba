/* Reading the pipeline that is to be exported. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "../../plugins/operators/files/paths.h"
#include "outline.h"

const char *key_of(const stage *stage, const char *key)
{
    return weir_as_text(weir_record_get(stage->keys, key));
}

double number_in(const weir_value *keys, const char *key, double otherwise)
{
    const char *text = weir_as_text(weir_record_get(keys, key));
    double number;
    return text && weir_parse_real(text, &number) ? number : otherwise;
}

bool names_files_by(const stage *stage, const char *placeholder)
{
    const char *dir = key_of(stage, "dir"), *name = key_of(stage, "name");
    return stage->kind == FILE_SINK &&
           ((dir && strstr(dir, placeholder)) || (name && strstr(name, placeholder)));
}

char *report_folder(const stage *report)
{
    const char *file = key_of(report, "path");
    if (!file || strcmp(file, "-") == 0)
        return new_text("%s", base_name(report->name));
    path folder = {0};
    path_resolve(&folder, file);
    const char *extension = extension_of(folder.text);
    return new_text("%.*s", (int)(extension - folder.text) - (*extension != 0), folder.text);
}

const char *report_format(const stage *report)
{
    const char *format = key_of(report, "format"), *file = key_of(report, "path");
    if (!format && file)
        format = extension_of(file);
    return is_word(format, "csv") ? "csv" : is_word(format, "txt") ? "txt" : "jsonl";
}

static stage_kind kind_of(const stage *stage)
{
    bool is_socket = is_word(stage->op, "socket");
    if (is_word(stage->op, "read") || (is_socket && is_word(key_of(stage, "format"), "frames")))
        return PICTURE_SOURCE;
    if (is_word(stage->op, "lines") || is_socket)
        return LINE_SOURCE;
    if (is_listed("write,write_bytes", stage->op))
        return FILE_SINK;
    if (is_word(stage->op, "window"))
        return WINDOW;
    if (is_word(stage->op, "report"))
        return REPORT;
    return is_listed("map,pointwise", stage->role) ? COMPUTATION : UNEXPORTABLE;
}

/* A contract is left to the stage that implies it, whose keys still have it. */
static void read_stages(outline *self)
{
    size_t count = weir_count_of(self->described);
    stage **placed = allocate(count, sizeof(stage *));
    self->stages = allocate(count, sizeof *self->stages);
    for (size_t i = 0; i < count; i++) {
        const weir_value *record = weir_list_get(self->described, i);
        const weir_value *from = weir_record_get(record, "from");
        if (weir_as_bool(weir_record_get(record, "implied"))) {
            placed[i] = placed[weir_as_int(weir_list_get(from, 0))];
            continue;
        }
        stage *added = placed[i] = &self->stages[self->stage_count++];
        *added = (stage){text_at(record, "name"),
                         text_at(record, "op"),
                         text_at(record, "role"),
                         weir_record_get(record, "keys"),
                         weir_record_get(record, "paths"),
                         .fields_only = weir_as_bool(weir_record_get(record, "fields_only")),
                         .owns_rank = weir_as_bool(weir_record_get(record, "owns_rank")),
                         .input_count = weir_count_of(from)};
        added->kind = kind_of(added);
        for (size_t port = 0; port < added->input_count; port++) {
            added->inputs[port] = placed[weir_as_int(weir_list_get(from, port))];
            added->inputs[port]->consumer_count++;
        }
    }
    free(placed);
}

static size_t section_named(const outline *self, const char *name)
{
    for (size_t i = 0; self->ini && weir_ini_section(self->ini, i); i++)
        if (is_word(weir_ini_section(self->ini, i), name))
            return i;
    return NONE;
}

/* False of what --set gave. With no key, it asks only about the section. */
static bool is_in_file(const outline *self, size_t section, const char *key, const char *value)
{
    const char *given, *written;
    for (size_t i = 0; section != NONE && key; i++)
        if (!(given = weir_ini_entry(self->ini, section, i, &written)) || is_word(given, key))
            return given && value && strcmp(written, value) == 0;
    return section != NONE;
}

static void add_place(const outline *self, const stage *stage, const char *key, weir_error *error)
{
    size_t section = section_named(self, stage->name);
    key = key && key_of(stage, key) ? key : NULL;
    if (is_in_file(self, section, key, key ? key_of(stage, key) : NULL))
        weir_ini_blame(self->ini, section, key, error);
    else
        weir_error_prefix(error, "%s: ", self->ini ? "--set" : "-e");
}

weir_status refuse(const outline *self, const stage *stage, const char *key, weir_error *error,
                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *why = text_from(format, arguments);
    va_end(arguments);
    weir_fail(error, WEIR_INVALID, "[%s] cannot be exported: %s", stage->name, why);
    free(why);
    add_place(self, stage, key, error);
    return WEIR_INVALID;
}

void remark(const outline *self, const stage *stage, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *what = text_from(format, arguments);
    va_end(arguments);
    weir_error said;
    weir_fail(&said, WEIR_INVALID, "[%s] %s", stage->name, what);
    free(what);
    add_place(self, stage, key, &said);
    note("%s", said.message);
}

char *locate(const outline *self, const char *section, const char *key, const char *value,
             const char *file)
{
    if (*file == '/' || !is_in_file(self, section_named(self, section), key, value))
        return new_text("%s", file);
    return new_text("%s/%s", folder_of(self->file).text, file);
}

/* To be freed. */
static char *lower_case(const char *text, size_t length)
{
    char *copy = new_text("%.*s", (int)length, text);
    for (char *at = copy; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return copy;
}

static void put_setting(outline *self, const char *key, const char *value)
{
    char *name = lower_case(key, strcspn(key, " \t="));
    put(self->settings, name, weir_text(value));
    free(name);
}

static void read_settings(outline *self, const pipeline_choice *choice)
{
    static const char prefix[] = "pipeline.";
    size_t section = section_named(self, "pipeline");
    const char *key, *value;
    for (size_t i = 0; section != NONE && (key = weir_ini_entry(self->ini, section, i, &value));
         i++)
        put_setting(self, key, value);
    for (size_t i = 0; i < choice->assignment_count; i++) {
        key = choice->assignments[i] + strspn(choice->assignments[i], " \t");
        value = strchr(key, '=') + 1;
        if (strncasecmp(key, prefix, strlen(prefix)) == 0)
            put_setting(self, key + strlen(prefix), value + strspn(value, " \t"));
    }
}

/* The one that weir_pipeline_open has read. */
static char *file_named(const char *name, const install *install)
{
    if (strchr(name, '/') || (exists(name) && !is_folder(name)))
        return new_text("%s", name);
    char *stem = lower_case(name, strlen(name));
    char *file = new_text("%s/pipelines/%s.ini", folder_of(install->templates).text, stem);
    free(stem);
    return file;
}

static weir_status describe(outline *self, const pipeline_choice *choice, weir_error *error)
{
    weir_pipeline *pipeline;
    weir_status status = load_pipeline(self->engine, choice, &pipeline, error);
    if (status == WEIR_OK)
        status = weir_pipeline_stages(pipeline, &self->described, error);
    weir_pipeline_free(pipeline);
    return status;
}

weir_status outline_open(outline *self, weir_engine *engine, const pipeline_choice *choice,
                         const install *install, weir_error *error)
{
    *self = (outline){engine, .settings = certain(weir_record())};
    TRY(describe(self, choice, error));
    if (choice->name) {
        self->file = file_named(choice->name, install);
        TRY(weir_ini_open(self->file, &self->ini, error));
    }
    read_stages(self);
    read_settings(self, choice);
    return WEIR_OK;
}

void outline_free(outline *self)
{
    free(self->stages);
    weir_value_free(self->settings);
    weir_value_free(self->described);
    weir_ini_free(self->ini);
    free(self->file);
}
