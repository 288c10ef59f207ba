/* Writing one kernel's OpenCL C accessors. They follow the layout that weir/schema.h describes. */
#include "model.h"

static size_t aligned(size_t bytes)
{
    return (bytes + WEIR_SCHEMA_ALIGNMENT - 1) / WEIR_SCHEMA_ALIGNMENT * WEIR_SCHEMA_ALIGNMENT;
}

static size_t counts_offset(const table *table)
{
    return aligned(sizeof(uint64_t) + (table->count + 1) * sizeof(weir_column));
}

static const char *value_type(const attribute *attribute)
{
    return attribute->target ? attribute->target->name : attribute->type->on_device;
}

static const char *column_type(const column *column)
{
    return column->starts ? "int" : value_type(column->attribute);
}

static void write_name(FILE *out, const table *table, const column *column)
{
    fprintf(out, "%s%s%s", table->result ? "new_" : "", column->starts ? "starts_of_" : "",
            column->attribute->joined);
}

static void write_length(FILE *out, const column *column)
{
    const attribute *at = column->attribute;
    if (at->many && !column->starts)
        fprintf(out, "m.total_of_%s", at->joined);
    else
        fprintf(out, "m.count_of_%s%s", at->owner->name, column->starts ? " + 1" : "");
}

static void write_members(FILE *out, const table *table)
{
    for (const column *at = table->columns; at < table->columns + table->count; at++) {
        fprintf(out, "    global %s%s *", table->result ? "" : "const ", column_type(at));
        write_name(out, table, at);
        fputs(";\n", out);
    }
}

static void write_types(FILE *out, const model *model, const table *input, const table *result)
{
    fputs("\n/* An object is an index, and so is a reference to it. */\n#define NONE (-1)\n", out);
    for (size_t i = 0; i < model->entity_count; i++)
        fprintf(out, "typedef int %s;\n", model->entities[i].name);
    fputs("\n/* One item's columns. What the kernel writes is new_, and all of it must be set. */\n"
          "typedef struct {\n",
          out);
    for (size_t i = 0; i < model->entity_count; i++)
        fprintf(out, "    int count_of_%s;\n", model->entities[i].name);
    for (size_t i = 0; i < model->attribute_count; i++)
        if (model->attributes[i].many)
            fprintf(out, "    int total_of_%s;\n", model->attributes[i].joined);
    write_members(out, input);
    write_members(out, result);
    fputs("} model;\n", out);
}

static void write_places(FILE *out, const model *model, const table *table)
{
    const char *cursor = table->result ? "out" : "in";
    size_t counts = (model->entity_count + model->list_count) * sizeof(uint64_t);
    fprintf(out, "\n    %s += %zu;\n", cursor, counts_offset(table) + aligned(counts));
    for (const column *at = table->columns; at < table->columns + table->count; at++) {
        if (at > table->columns) {
            fprintf(out, "    %s += column_room(", cursor);
            write_length(out, at - 1);
            fprintf(out, ", sizeof(%s));\n", column_type(at - 1));
        }
        fputs("    m.", out);
        write_name(out, table, at);
        fprintf(out, " = (global %s%s *)%s;\n", table->result ? "" : "const ", column_type(at),
                cursor);
    }
}

static void write_opening(FILE *out, const model *model, const table *input, const table *result)
{
    fprintf(out,
            "\nINLINE ulong column_room(ulong count, ulong size)\n{\n"
            "    return (count * size + %1$d) & ~(ulong)%1$d;\n}\n\n"
            "INLINE model open_model(global const uchar *in, global uchar *out)\n{\n"
            "    global const long *counts = (global const long *)(in + %2$zu);\n    model m;\n",
            WEIR_SCHEMA_ALIGNMENT - 1, counts_offset(input));
    for (size_t i = 0; i < model->entity_count; i++)
        fprintf(out, "    m.count_of_%s = (int)counts[%zu];\n", model->entities[i].name, i);
    for (const attribute *at = model->attributes; at < model->attributes + model->attribute_count;
         at++)
        if (at->many)
            fprintf(out, "    m.total_of_%s = (int)counts[%zu];\n", at->joined, at->total);
    write_places(out, model, input);
    write_places(out, model, result);
    fputs("    return m;\n}\n\n#define MODEL(item) \\\n"
          "    open_model(input0 + INPUT_FRAME(0, item)->offset, "
          "output + OUTPUT_FRAME(item)->offset)\n\n"
          "/* Takes `at` through the places of one object's list, as in m.City_ways[at]. */\n"
          "#define EACH_MEMBER(at, m, list, self) \\\n"
          "    for (int at = (m).starts_of_##list[self]; at < (m).starts_of_##list[(self) + 1]; "
          "at++)\n",
          out);
}

static void write_list_accessors(FILE *out, const use *use)
{
    const char *name = use->attribute->joined, *owner = use->attribute->owner->name;
    fprintf(out,
            "\nINLINE int count_of_%1$s(model m, %2$s self)\n{\n"
            "    return m.starts_of_%1$s[self + 1] - m.starts_of_%1$s[self];\n}\n",
            name, owner);
    if (use->read)
        fprintf(out,
                "\nINLINE global const %3$s *%1$s(model m, %2$s self)\n{\n"
                "    return m.%1$s + m.starts_of_%1$s[self];\n}\n",
                name, owner, value_type(use->attribute));
    if (use->written)
        fprintf(out,
                "\nINLINE global %3$s *new_%1$s(model m, %2$s self)\n{\n"
                "    return m.new_%1$s + m.starts_of_%1$s[self];\n}\n",
                name, owner, value_type(use->attribute));
}

static void write_value_accessors(FILE *out, const use *use)
{
    const char *name = use->attribute->joined, *owner = use->attribute->owner->name;
    if (use->read)
        fprintf(out, "\nINLINE %3$s %1$s(model m, %2$s self)\n{\n    return m.%1$s[self];\n}\n",
                name, owner, value_type(use->attribute));
    if (use->written)
        fprintf(out,
                "\nINLINE void set_%1$s(model m, %2$s self, %3$s value)\n{\n"
                "    m.new_%1$s[self] = value;\n}\n",
                name, owner, value_type(use->attribute));
}

/* Fills in a weir_column. */
static const char describe_column[] =
    "\n/* Up to the next column, where old memory would else show. */\n"
    "INLINE void clear_padding(global uchar *table, ulong from)\n{\n"
    "    for (; from % 128; from++)\n"
    "        table[from] = 0;\n}\n"
    "\nINLINE void describe_column(global uchar *table, int number, constant char *name, "
    "uint sample, uint size,\n"
    "                            ulong count, global uchar *column)\n{\n"
    "    global ulong *entry = (global ulong *)table + 1 + 16 * number;\n"
    "    for (int i = 0; i < 104; i++)\n"
    "        ((global char *)entry)[i] = *name ? *name++ : 0;\n"
    "    ((global uint *)entry)[26] = sample;\n"
    "    ((global uint *)entry)[27] = 0;\n"
    "    entry[14] = count;\n"
    "    entry[15] = column - table;\n"
    "    clear_padding(table, entry[15] + count * size);\n}\n";
_Static_assert(WEIR_SCHEMA_ALIGNMENT == 128 && sizeof(weir_column) == 128 &&
                   offsetof(weir_column, sample) == 104 && offsetof(weir_column, count) == 112,
               "describe_column has these");

static void write_description(FILE *out, const model *model, const table *input,
                              const table *result)
{
    fprintf(out,
            "%1$s\n"
            "/* Dimension 1 is the item. Along dimension 0, work-items share the starts of lists, "
            "and the\n * first also names the result's columns. */\n"
            "kernel void describe_results(BATCH)\n{\n"
            "    int item = get_group_id(1);\n    model m = MODEL(item);\n",
            describe_column);
    for (const column *at = result->columns; at < result->columns + result->count; at++)
        if (at->starts)
            fprintf(out,
                    "    for (long i = get_global_id(0); i <= m.count_of_%2$s; "
                    "i += get_global_size(0))\n"
                    "        m.new_starts_of_%1$s[i] = m.starts_of_%1$s[i];\n",
                    at->attribute->joined, at->attribute->owner->name);
    fprintf(out,
            "    if (get_global_id(0))\n        return;\n"
            "    global const uchar *in = input0 + INPUT_FRAME(0, item)->offset;\n"
            "    global uchar *out = output + OUTPUT_FRAME(item)->offset;\n"
            "    *(global ulong *)out = %1$zu;\n"
            "    clear_padding(out, 8 + 128 * %1$zu);\n"
            "    for (int i = 0; i < %2$zu; i++)\n"
            "        ((global long *)(out + %3$zu))[i] = ((global const long *)(in + %4$zu))[i];\n"
            "    describe_column(out, 0, \"counts\", %5$d, 8, %2$zu, out + %3$zu);\n",
            result->count + 1, model->entity_count + model->list_count, counts_offset(result),
            counts_offset(input), WEIR_I64);
    for (const column *at = result->columns; at < result->columns + result->count; at++) {
        weir_sample sample = at->starts ? WEIR_I32 : at->attribute->type->sample;
        fprintf(out, "    describe_column(out, %td, \"%s.%s%s\", %d, %zu, ",
                at - result->columns + 1, at->attribute->owner->name, at->attribute->name,
                at->starts ? ".starts" : "", (int)sample, weir_sample_size(sample));
        write_length(out, at);
        fputs(",\n                    (global uchar *)m.", out);
        write_name(out, result, at);
        fputs(");\n", out);
    }
    fputs("}\n", out);
}

void write_accessors(FILE *out, const model *model, const kernel *kernel)
{
    table input = table_of(kernel, false), result = table_of(kernel, true);
    fprintf(out, GENERATED ": the model %s as the kernel %s sees it. Edit the model. */\n",
            model->name, kernel->name);
    write_types(out, model, &input, &result);
    write_opening(out, model, &input, &result);
    for (const use *use = kernel->uses; use < kernel->uses + kernel->use_count; use++)
        (use->attribute->many ? write_list_accessors : write_value_accessors)(out, use);
    write_description(out, model, &input, &result);
}
