/* The pipeline that a segment's workers run: the user's stages, with Flink at the ends. */
#include <stdlib.h>
#include <string.h>

#include "../../plugins/operators/files/paths.h"
#include "job.h"

typedef struct draft {
    const outline *outline;
    const char *folder;
    weir_value *sections; /* by name, each a record of keys */
    size_t file_count;
    weir_error *error;
} draft;

static void put_text(weir_value *section, const char *key, const char *value)
{
    put(section, key, weir_text(value));
}

/* Takes over `value`. */
static void put_made(weir_value *section, const char *key, char *value)
{
    put_text(section, key, value);
    free(value);
}

/* Those of the stage's keys that are in the list. */
static void put_listed(weir_value *section, const stage *stage, const char *list)
{
    for (const char *key = NULL; (key = weir_record_next(stage->keys, key));)
        if (is_listed(list, key))
            put_text(section, key, key_of(stage, key));
}

static weir_value *new_section(const stage *stage, const char *op, bool has_inputs)
{
    weir_value *section = certain(weir_record());
    put_text(section, "op", op);
    char *from = NULL;
    for (size_t port = 0; has_inputs && port < stage->input_count; port++)
        append_text(&from, "%s%s", port ? ", " : "", stage->inputs[port]->name);
    if (from)
        put_made(section, "from", from);
    return section;
}

static weir_value *new_outlet(const stage *stage, const char *op, int outlet, const char *keys)
{
    weir_value *section = new_section(stage, op, true);
    put_made(section, "outlet", new_text("%d", outlet));
    put_listed(section, stage, keys);
    return section;
}

static weir_value *new_source(const segment *segment)
{
    const stage *head = segment->head;
    const char *op = segment->receiver              ? "flink_items"
                     : head->kind == PICTURE_SOURCE ? "flink_read"
                     : head->kind == LINE_SOURCE    ? "flink_lines"
                                                    : "flink_results";
    weir_value *section = new_section(head, op, false);
    if (segment->receiver)
        return section;
    put_listed(section, head, head->kind == WINDOW ? "ensure" : "require,ensure,device");
    if (head->kind == PICTURE_SOURCE)
        put_listed(section, head, "decoder,shrink,max_pixels,frames");
    if (head->kind == LINE_SOURCE) {
        put_text(section, "format", is_word(key_of(head, "format"), "json") ? "json" : "text");
        put_listed(section, head, "max_size");
    }
    return section;
}

/* Copies a file into the job, and adds its name there to `names`. Takes over `file`. */
static weir_status bundle(draft *self, char *file, char **names)
{
    char *folder = new_text("%s/files/%zu", self->folder, ++self->file_count);
    append_text(names, "%sfiles/%zu/%s", *names ? ", " : "", self->file_count,
                is_folder(file) ? "" : base_name(file));
    weir_status status = copy_with_companions(file, folder, self->error);
    free(folder);
    free(file);
    return status;
}

static weir_status put_bundled(draft *self, weir_value *section, const char *key, char *file)
{
    char *name = NULL;
    weir_status status = bundle(self, file, &name);
    put_made(section, key, name);
    return status;
}

/* The FILE of `op = FILE`, `op = FILE:NAME` or [FILE], to be freed; otherwise NULL. */
static char *plugin_of(const outline *outline, const stage *stage)
{
    const char *op = key_of(stage, "op"), *word = op ? op : stage->name;
    char *file = new_text("%s", word), *colon = strrchr(file, ':');
    if (colon && !is_listed("c,so", extension_of(file)))
        *colon = '\0';
    char *found = !key_of(stage, "plugin") && is_listed("c,so", extension_of(file))
                      ? locate(outline, stage->name, op ? "op" : NULL, op, file)
                      : NULL;
    free(file);
    return found;
}

/* A path that names no file stays as it is: it is a model on the hub, or a colour space. */
static weir_status put_keys(draft *self, weir_value *section, const stage *stage)
{
    for (const char *key = NULL; (key = weir_record_next(stage->keys, key));) {
        const char *file = weir_as_text(weir_record_get(stage->paths, key));
        if (file && exists(file))
            TRY(put_bundled(self, section, key, new_text("%s", file)));
        else if (is_word(key, "parallelism"))
            put_text(section, key, "1"); /* in each of that many workers */
        else if (!is_listed(stage->owns_rank ? "op,from" : "op,from,rank", key))
            put_text(section, key, key_of(stage, key));
    }
    char *plugin = plugin_of(self->outline, stage);
    return plugin ? put_bundled(self, section, "plugin", plugin) : WEIR_OK;
}

static weir_status add_stage(draft *self, const stage *stage)
{
    bool reports = stage->kind == REPORT;
    weir_value *section =
        reports ? new_outlet(stage, "flink_report", stage->outlet, "bom,require,ensure,device")
                : new_section(stage, stage->op, true);
    if (reports)
        put_text(section, "format", report_format(stage));
    weir_status status = reports ? WEIR_OK : put_keys(self, section, stage);
    put(self->sections, stage->name, section);
    return status;
}

static weir_status put_plugins(draft *self, weir_value *section, const char *list)
{
    char *copy = new_text("%s", list), *names = NULL;
    weir_status status = WEIR_OK;
    for (char *rest = copy; rest && status == WEIR_OK;) {
        char *file = strsep(&rest, ",");
        for (char *end = file + strlen(file); end > file && strchr(" \t", end[-1]);)
            *--end = '\0';
        file += strspn(file, " \t");
        status = bundle(self, locate(self->outline, "pipeline", "plugin", list, file), &names);
    }
    put_made(section, "plugin", names);
    free(copy);
    return status;
}

static weir_status add_settings(draft *self)
{
    const weir_value *settings = self->outline->settings;
    weir_value *section = certain(weir_record());
    for (const char *key = NULL; (key = weir_record_next(settings, key));)
        if (!is_listed("description,checkpoint,expire", key))
            put_text(section, key, text_at(settings, key));
    const char *plugins = text_at(settings, "plugin");
    weir_status status = plugins ? put_plugins(self, section, plugins) : WEIR_OK;
    put(self->sections, "pipeline", section);
    return status;
}

static weir_status add_sections(draft *self, const job *job, const segment *own)
{
    TRY(add_settings(self));
    put(self->sections, own->head->name, new_source(own));
    for (const stage *at = own->head + 1; at < job->outline->stages + job->outline->stage_count;
         at++)
        if (at->segment == own)
            TRY(add_stage(self, at));
    for (const segment *below = own; below < job->segments + job->segment_count; below++) {
        const stage *end = below->receiver ? below->receiver : below->head;
        if (below->above == own)
            put(self->sections, end->name,
                below->receiver ? new_outlet(end, "flink_forward", below->outlet, "")
                                : new_outlet(end, "flink_events", below->outlet,
                                             "time,key,value,require,device"));
    }
    return WEIR_OK;
}

static weir_status write_sections(const draft *self, const char *file)
{
    weir_pipeline *pipeline;
    weir_value *stages = NULL;
    TRY(write_ini(file, self->sections, self->error));
    TRY(weir_pipeline_open(self->outline->engine, file, &pipeline, self->error));
    weir_status status = weir_pipeline_stages(pipeline, &stages, self->error);
    weir_value_free(stages);
    weir_pipeline_free(pipeline);
    if (status != WEIR_INVALID)
        return status;
    return weir_error_prefix(self->error, "a stage needs more files than those it names, so name a "
                                          "model's folder or a plugin's .so: ");
}

weir_status write_pipeline(const job *job, const segment *segment, const char *folder,
                           weir_error *error)
{
    draft self = {job->outline, folder, certain(weir_record()), .error = error};
    char *file = new_text("%s/pipeline.ini", folder);
    weir_status status = add_sections(&self, job, segment);
    if (status == WEIR_OK)
        status = write_sections(&self, file);
    free(file);
    weir_value_free(self.sections);
    return status;
}
