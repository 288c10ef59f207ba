/* What an operator can ask of its stage before there is a run. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "host/engine.h"
#include "pipeline/graph.h"

const char *weir_stage_name(const weir_stage *stage)
{
    return stage->section->name;
}

weir_engine *weir_stage_engine(const weir_stage *stage)
{
    return stage->graph->engine;
}

void *weir_stage_state(const weir_stage *stage)
{
    return stage->state;
}

bool weir_key_given(const weir_stage *stage, const char *key)
{
    return keys_find(&stage->keys, key)->entry;
}

int64_t weir_key_int(const weir_stage *stage, const char *key)
{
    return keys_find(&stage->keys, key)->integer;
}

double weir_key_float(const weir_stage *stage, const char *key)
{
    return keys_find(&stage->keys, key)->real;
}

bool weir_key_bool(const weir_stage *stage, const char *key)
{
    return weir_key_int(stage, key) != 0;
}

const char *weir_key_text(const weir_stage *stage, const char *key)
{
    return keys_find(&stage->keys, key)->text;
}

const double *weir_key_numbers(const weir_stage *stage, const char *key, size_t *count)
{
    const setting *setting = keys_find(&stage->keys, key);
    *count = setting->number_count;
    return setting->numbers;
}

const char *weir_key_as_written(const weir_stage *stage, const char *key)
{
    const setting *setting = keys_find(&stage->keys, key);
    return setting->entry ? setting->entry->value : setting->text ? setting->param->fallback : NULL;
}

char *weir_key_file(const weir_stage *stage, const char *key, size_t limit, size_t *size,
                    weir_error *error)
{
    const char *path = weir_key_text(stage, key);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        weir_key_error(stage, key, error, "cannot read %s: not a regular file", path);
        return NULL;
    }
    char *content = read_file(path, limit, size);
    if (!content)
        weir_key_error(stage, key, error, "cannot read %s: %m", path);
    else
        weir_stage_depends_on(stage, content, *size);
    return content;
}

void weir_stage_depends_on(const weir_stage *stage, const void *data, size_t size)
{
    stage->graph->stages[stage->index]->loaded = hash_bytes(data, size, stage->loaded);
}

const char *weir_key_in_family(const weir_stage *stage, const char *family, size_t index)
{
    for (size_t i = 0; i < stage->keys.count; i++) {
        const setting *setting = &stage->keys.settings[i];
        if (setting->entry && strcmp(setting->param->name, family) == 0 && index-- == 0)
            return setting->entry->key;
    }
    return NULL;
}

weir_status weir_key_error(const weir_stage *stage, const char *key, weir_error *error,
                           const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_with(error, WEIR_INVALID, format, arguments);
    va_end(arguments);
    weir_error_prefix(error, "[%s] ", weir_stage_name(stage));
    const entry *given = section_find(stage->section, key);
    document_blame(&stage->graph->document, given ? given->line : stage->section->line, error);
    return WEIR_INVALID;
}

void weir_stage_warn(const weir_stage *stage, const char *format, ...)
{
    weir_error said;
    va_list arguments;
    va_start(arguments, format);
    fail_with(&said, WEIR_FAILED, format, arguments);
    va_end(arguments);
    weir_error_prefix(&said, "[%s] ", weir_stage_name(stage));
    if (!stage->graph->run) /* then it can only be about what the user wrote */
        document_blame(&stage->graph->document, stage->section->line, &said);
    engine_log(stage->graph->engine, WEIR_WARNING, "%s", said.message);
}

char *weir_key_line_directive(const weir_stage *stage, const char *key)
{
    const entry *given = section_find(stage->section, key);
    int line = given ? given->value_line : stage->section->line;
    text directive = {0};
    text_format(&directive, "\n#line %d ", line ? line : 1);
    text_add_quoted(&directive, line ? stage->graph->document.name : "--set");
    text_add(&directive, "\n");
    return text_finish(&directive);
}

bool weir_stage_set_source(weir_stage *stage, const char *source)
{
    stage->source_text.length = 0;
    return weir_stage_add_source(stage, "%s", source);
}

bool weir_stage_add_source(weir_stage *stage, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&stage->source_text, format, arguments);
    va_end(arguments);
    stage->source = stage->source_text.data;
    return !stage->source_text.failed;
}

bool weir_stage_set_payload(weir_stage *stage, weir_payload payload)
{
    operator_info *op = &stage->adapted;
    *op = *stage->op;
    stage->op = op;
    if (payload == WEIR_NOTHING) {
        op->descriptor.ports.fields_only = true;
        op->descriptor.sink.encoding = NULL;
        op->form_count = 0;
        return true;
    }
    op->descriptor.ports.takes[0] = payload;
    op->descriptor.map.process = NULL;
    return stage->inputs[0]->gives & payload;
}

bool weir_stage_set_table(weir_stage *stage, const float *values, size_t count)
{
    free(stage->table);
    stage->table = calloc(round_up(count, 4), sizeof *values);
    stage->table_count = stage->table ? round_up(count, 4) : 0;
    return stage->table && memcpy(stage->table, values, count * sizeof *values);
}

void weir_stage_set_cost(weir_stage *stage, double operations)
{
    stage->operations = operations;
}

void *weir_stage_shared(weir_stage *stage, const char *name, void *(*create)(void),
                        void (*destroy)(void *object))
{
    graph *graph = stage->graph;
    for (size_t i = 0; i < graph->shared_count; i++)
        if (strcmp(graph->shared[i].name, name) == 0)
            return graph->shared[i].object;
    void *object = create();
    shared_object *added = object ? APPEND(graph->shared, graph->shared_count) : NULL;
    if (added)
        *added = (shared_object){name, object, destroy};
    else if (object)
        destroy(object);
    return added ? object : NULL;
}
