/* Writing the C header: a model's types, and for each kernel its tables and their packing. */
#include <string.h>

#include "model.h"

static void write_entity(FILE *out, const model *model, const entity *entity)
{
    fprintf(out, "\nstruct %s {\n", entity->name);
    for (size_t i = 0; i < model->attribute_count; i++) {
        const attribute *at = &model->attributes[i];
        if (at->owner != entity)
            continue;
        fprintf(out, "    %s %s%s%s;\n", at->target ? at->target->name : at->type->in_object,
                at->target ? "*" : "", at->many ? "*" : "", at->name);
        if (at->many)
            fprintf(out, "    size_t %s_count;\n", at->name);
    }
    fputs("};\n", out);
}

static void write_types(FILE *out, const model *model)
{
    const entity *first = model->entities, *end = first + model->entity_count;
    for (const entity *at = first; at < end; at++)
        fprintf(out, "typedef struct %1$s %1$s;\n", at->name);
    for (const entity *at = first; at < end; at++)
        write_entity(out, model, at);

    fprintf(out,
            "\n/* Where packing starts. It also finds whatever else their references lead to. */\n"
            "typedef struct %s_objects {\n",
            model->name);
    for (const entity *at = first; at < end; at++)
        fprintf(out, "    struct { struct %1$s *first; size_t count; } %1$s;\n", at->name);
    fprintf(
        out,
        "} %1$s_objects;\n\n"
        "/* The objects of each entity, and the members of all the lists of each attribute. */\n"
        "typedef struct %1$s_counts {\n",
        model->name);
    for (const entity *at = first; at < end; at++)
        fprintf(out, "    uint64_t %s;\n", at->name);
    for (size_t i = 0; i < model->attribute_count; i++)
        if (model->attributes[i].many)
            fprintf(out, "    uint64_t %s;\n", model->attributes[i].joined);
    fprintf(out, "} %s_counts;\n", model->name);
    if (!model->kernel_count)
        return;
    fprintf(out, "\nstatic const weir_entity %s_entities[] = {\n", model->name);
    for (const entity *at = first; at < end; at++)
        fprintf(out, "    {\"%1$s\", sizeof(%1$s)},\n", at->name);
    fputs("};\n", out);
}

static void write_attribute(FILE *out, const model *model, const use *use)
{
    const attribute *at = use->attribute;
    fprintf(out, "    {\"%s.%s\", %s, %s%s%s%s,\n     .entity = %td, ", at->owner->name, at->name,
            at->type->sample_name,
            !use->written ? "WEIR_READ"
            : use->read   ? "WEIR_READ | WEIR_WRITTEN"
                          : "WEIR_WRITTEN",
            at->many ? " | WEIR_MANY" : "", at->target ? " | WEIR_REFERENCE" : "",
            strcmp(at->type->name, "bool") == 0 ? " | WEIR_TRUTH" : "",
            at->owner - model->entities);
    if (at->target)
        fprintf(out, ".target = %td, ", at->target - model->entities);
    fprintf(out, ".offset = offsetof(%s, %s)", at->owner->name, at->name);
    if (at->many)
        fprintf(out, ",\n     .total = %zu, .count_offset = offsetof(%s, %s_count)", at->total,
                at->owner->name, at->name);
    fputs("},\n", out);
}

static void write_schema(FILE *out, const model *model, const kernel *kernel)
{
    fprintf(out,
            "\n/* ---- The kernel %1$s ---- */\n\n"
            "static const weir_attribute %1$s_attributes[] = {\n",
            kernel->name);
    for (size_t i = 0; i < kernel->use_count; i++)
        write_attribute(out, model, &kernel->uses[i]);
    fprintf(out,
            "};\n\n"
            "static const weir_schema %1$s_schema = {\n"
            "    sizeof(weir_schema), \"%1$s\", .entities = %2$s_entities, .entity_count = %3$zu,\n"
            "    .list_count = %4$zu, .attributes = %1$s_attributes, .attribute_count = %5$zu,\n"
            "};\n",
            kernel->name, model->name, model->entity_count, model->list_count, kernel->use_count);
}

/* Declares or assigns each column of the input or of the result, and returns how many there are. */
static size_t write_columns(FILE *out, const kernel *kernel, bool result, bool assign)
{
    table table = table_of(kernel, result);
    for (size_t i = 0; i < table.count; i++) {
        const attribute *at = table.columns[i].attribute;
        bool starts = table.columns[i].starts;
        const char *prefix = starts ? "starts_of_" : "";
        if (assign)
            fprintf(out, "    table->%s%s = columns[%zu];\n", prefix, at->joined, i);
        else
            fprintf(out, "    %s%s *%s%s;\n", result ? "const " : "",
                    starts ? "int32_t" : at->type->in_column, prefix, at->joined);
    }
    return table.count;
}

static void write_input(FILE *out, const model *model, const kernel *kernel)
{
    fprintf(out,
            "\n/* Its input, for a program that fills the columns itself and so packs nothing. */\n"
            "typedef struct %s_input {\n    %s_counts counts;\n",
            kernel->name, model->name);
    size_t count = write_columns(out, kernel, false, false);
    fprintf(out,
            "} %1$s_input;\n\n"
            "static inline weir_status %1$s_allocate(\n"
            "    weir_item *item, %2$s_counts counts, %1$s_input *table, weir_error *error)\n{\n"
            "    void *columns[%3$zu] = {0};\n"
            "    weir_status status = "
            "weir_schema_allocate(&%1$s_schema, item, &counts, columns, error);\n"
            "    table->counts = counts;\n",
            kernel->name, model->name, count ? count : 1);
    write_columns(out, kernel, false, true);
    fputs("    return status;\n}\n", out);
}

static void write_result(FILE *out, const model *model, const kernel *kernel)
{
    fprintf(out,
            "\n/* Its result, read where it lies. The columns last as long as the item. */\n"
            "typedef struct %s_result {\n    %s_counts counts;\n",
            kernel->name, model->name);
    size_t count = write_columns(out, kernel, true, false);
    fprintf(out,
            "} %1$s_result;\n\n"
            "static inline weir_status %1$s_read(\n"
            "    const weir_item *item, %1$s_result *table, weir_error *error)\n{\n"
            "    const void *columns[%2$zu] = {0};\n"
            "    weir_status status = "
            "weir_schema_read(&%1$s_schema, item, &table->counts, columns, error);\n",
            kernel->name, count);
    write_columns(out, kernel, true, true);
    fputs("    return status;\n}\n", out);
}

static void write_pack(FILE *out, const model *model, const kernel *kernel)
{
    fprintf(
        out,
        "\n/* Its input from objects. With `packing`, weir_unpack stores the result in them. */\n"
        "static inline weir_status %1$s_pack(\n"
        "    weir_item *item, %2$s_objects objects, weir_packing **packing, "
        "weir_error *error)\n{\n"
        "    const weir_objects given[] = {\n",
        kernel->name, model->name);
    for (size_t i = 0; i < model->entity_count; i++)
        fprintf(out, "        {objects.%1$s.first, objects.%1$s.count},\n",
                model->entities[i].name);
    fprintf(out,
            "    };\n    return weir_schema_pack(&%s_schema, item, given, packing, error);\n}\n",
            kernel->name);
    fprintf(out,
            "\n/* Stores its result in the objects that were packed for an earlier kernel. */\n"
            "static inline weir_status %1$s_unpack(\n"
            "    const weir_packing *packing, const weir_item *result, weir_error *error)\n{\n"
            "    return weir_schema_unpack(&%1$s_schema, packing, result, error);\n}\n",
            kernel->name);
}

static void write_operator_parts(FILE *out, const model *model, const kernel *kernel)
{
    fprintf(
        out,
        "\n/* The operator's `shape`. */\n"
        "static inline weir_status %1$s_shape(\n"
        "    const weir_stage *stage, const weir_item *item, const weir_shape *inputs,\n"
        "    weir_shape *output, weir_error *error)\n{\n"
        "    (void)stage;\n"
        "    return weir_schema_shape(&%1$s_schema, item, inputs, output, error);\n}\n\n"
        "/* The counts of an input or a result. */\n"
        "static inline %2$s_counts %1$s_count(const weir_item *item)\n{\n"
        "    %2$s_counts counts;\n"
        "    weir_schema_counts(&%1$s_schema, item, &counts);\n"
        "    return counts;\n}\n\n"
        "/* The operator's `enqueue` starts with this. It gives the batch's largest counts. */\n"
        "static inline %2$s_counts %1$s_begin(weir_work *work)\n{\n"
        "    %2$s_counts largest;\n"
        "    weir_schema_begin(&%1$s_schema, work, &largest);\n"
        "    return largest;\n}\n",
        kernel->name, model->name);
}

void write_header(FILE *out, const model *model)
{
    fprintf(out,
            GENERATED ": the host's side of the model %1$s. Edit the model, not this. */\n"
                      "#ifndef MODEL_%1$s_H\n#define MODEL_%1$s_H\n\n#include <weir/schema.h>\n\n",
            model->name);
    write_types(out, model);
    for (const kernel *at = model->kernels; at < model->kernels + model->kernel_count; at++) {
        write_schema(out, model, at);
        write_pack(out, model, at);
        write_input(out, model, at);
        write_result(out, model, at);
        write_operator_parts(out, model, at);
    }
    fputs("\n#endif\n", out);
}
