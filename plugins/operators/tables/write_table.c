/* The sink of tables and arrays: CSV and .npy files. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../files/writer.h"
#include "csv_write.h"
#include "npy.h"

static const weir_param params[] = {
    WRITER_PARAMS,
    {"format", WEIR_CHOICE, "Else by the name; else the input's, npy for a picture, or csv",
     .choices = "auto,csv,tsv,npy", .fallback = "auto"},
    {"separator", WEIR_CHOICE, "Between cells; else a tab in tsv, and what suits the decimal mark",
     .choices = "auto,comma,semicolon,tab"},
    {"decimal", WEIR_CHOICE, "The mark in numbers", .choices = "point,comma"},
    {"header", WEIR_CHOICE, "Name the columns; else those of a table, but not of an array",
     .choices = "auto,yes,no"},
    {"protect", WEIR_CHOICE,
     "Put an apostrophe before text that a spreadsheet would run, or also that it would change",
     .choices = "formulas,values,none"},
    {0},
};

typedef struct table_writer {
    writer writer;
    const char *format; /* NULL to go by each input */
} table_writer;

/* NULL if there is none. */
static const char *format_named(const char *name)
{
    static const char *const formats[] = {"csv", "tsv", "npy"};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (strcasecmp(name, formats[i]) == 0)
            return formats[i];
    return NULL;
}

static const char *format_for(const weir_stage *stage, const weir_item *item)
{
    const table_writer *self = weir_stage_state(stage);
    const char *extension = extension_of(weir_item_key(item));
    const char *format = self->format ? self->format : format_named(extension);
    return format ? format : weir_format_named(weir_stage_engine(stage), extension) ? "npy" : "csv";
}

static weir_status take_format_from(weir_stage *stage, const char *name, weir_error *error)
{
    table_writer *self = weir_stage_state(stage);
    const char *implied = format_named(extension_of(name));
    const char *stated = format_named(weir_key_text(stage, "format"));
    if (implied && stated && implied != stated)
        return weir_key_error(stage, "format", error, "writes %s, which does not suit the name %s",
                              stated, name);
    self->format = implied ? implied : stated;
    return WEIR_OK;
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    table_writer *self = weir_stage_state(stage);
    const char *name = weir_key_text(stage, "name") ? weir_key_text(stage, "name") : "";
    self->writer.extension_for = format_for;
    weir_status status = take_format_from(stage, name, error);
    return status == WEIR_OK ? writer_prepare(stage, format_named(extension_of(name)), error)
                             : status;
}

static weir_status open_output(weir_stage *stage, weir_error *error)
{
    bool is_file = format_named(writer_file_extension(stage));
    weir_status status = writer_open(stage, is_file ? TO_FILE : TO_FOLDER, error);
    return status == WEIR_OK && is_file
               ? take_format_from(stage, weir_stage_request(stage)->output, error)
               : status;
}

static weir_status encode(const weir_stage *stage, const weir_item *item, FILE *file,
                          weir_error *error)
{
    const table_writer *self = weir_stage_state(stage);
    const char *format = format_for(stage, item);
    if (!(weir_item_shape(item)->payload & (WEIR_TABLE | WEIR_TENSOR | WEIR_IMAGE)))
        return weir_fail(error, WEIR_FAILED, "this is no table, array or picture");
    if (strcmp(format, "npy") == 0)
        return npy_write(item, file, error);
    int64_t decimal = weir_key_int(stage, "decimal"), separator = weir_key_int(stage, "separator");
    const char *usual = strcmp(format, "tsv") == 0 ? "\t" : decimal ? ";" : ",";
    csv_style style = {
        .separator = *(separator ? &",;\t"[separator - 1] : usual),
        .decimal = ".,"[decimal],
        .header = (csv_header)weir_key_int(stage, "header"),
        .marks = (csv_marks)weir_key_int(stage, "protect"),
        .may_mark_order = self->writer.target != TO_STREAM,
    };
    return csv_write(item, &style, file, error);
}

/* Gives `file` the bytes as its payload. */
static weir_status make_file(const weir_stage *stage, weir_item *file, weir_error *error)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&bytes, &size);
    if (!memory)
        return weir_no_memory(error);
    weir_status status = encode(stage, file, memory, error);
    bool failed = ferror(memory);
    if (fclose(memory) != 0 || failed)
        status = weir_no_memory(error);
    weir_shape shape = weir_bytes_shape(size);
    if (status == WEIR_OK)
        return weir_item_wrap(file, &shape, bytes, free, bytes, error);
    free(bytes);
    return status;
}

static weir_status write_draft(weir_stage *stage, const weir_item *item, void **result,
                               weir_error *error)
{
    const table_writer *self = weir_stage_state(stage);
    const weir_shape *shape = weir_item_shape(item);
    char header[NPY_HEADER_ROOM];
    if (shape->payload == WEIR_TENSOR && self->writer.target != TO_STREAM &&
        strcmp(format_for(stage, item), "npy") == 0) /* which needs no copy */
        return writer_draft_after(stage, header, npy_header(shape, header), item, result, error);
    weir_item *file = weir_item_copy(item);
    weir_status status = file ? make_file(stage, file, error) : weir_no_memory(error);
    if (status == WEIR_OK)
        status = writer_draft(stage, file, result, error);
    weir_item_free(file);
    return status;
}

const weir_operator weir_write_table = {
    .size = sizeof(weir_operator),
    .name = "write_table",
    .help = "Write tables and arrays as CSV or .npy, by default under the input's key\n"
            "Numbers get as many digits as it takes to read them back exactly. CSV holds a table, "
            "or an array of one or two dimensions; .npy holds any array, a picture, or a table of "
            "numbers.",
    .params = WEIR_PARAMS(params),
    .ports = {.takes = {WEIR_TABLE | WEIR_TENSOR | WEIR_IMAGE}},
    .sink = {.commit = writer_commit,
             .draft = write_draft,
             .approve = writer_approve,
             .discard = writer_discard,
             .screen = writer_screen,
             .recall = writer_recall},
    .state_size = sizeof(table_writer),
    .prepare = prepare,
    .open = open_output,
    .release = writer_release,
    .begin = writer_begin,
};
