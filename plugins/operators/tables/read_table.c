/* The source of tables and arrays: CSV, .npy and Matrix Market files. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../common/inlet.h"
#include "../common/market.h"
#include "../files/load.h"
#include "../files/reader.h"
#include "charset.h"
#include "csv_read.h"
#include "npy.h"

static const weir_param params[] = {
    {"path", WEIR_PATH, "A file or folder to read instead of the run's inputs", .incidental = true},
    {"separator", WEIR_CHOICE, "Between cells; space means any run of blanks",
     .choices = "auto,comma,semicolon,tab,bar,space"},
    {"decimal", WEIR_CHOICE, "The mark in numbers", .choices = "auto,point,comma"},
    {"header", WEIR_CHOICE, "Whether the first row names the columns", .choices = "auto,yes,no"},
    {"skip", WEIR_INT, "Lines before the table; else what looks like a title", .min = 0,
     .max = 1e9},
    {"total", WEIR_CHOICE, "What becomes of a last row that begins with Total or Sum",
     .choices = "skip,keep"},
    {"encoding", WEIR_TEXT, "As iconv names it; else UTF-8, UTF-16 or Windows-1252",
     .fallback = NULL},
    {"missing", WEIR_TEXT, "What stands for no number, besides an empty cell",
     .fallback = "NA,N/A,#N/A,NaN,null,?"},
    {"text", WEIR_TEXT, "Columns to keep as text, by name or number, with commas between",
     .fallback = NULL},
    {"max_size", WEIR_SIZE, "Refuse a larger file, or a sparse one that stands for more",
     .fallback = "1G", .min = 1, .max = 0x1p32, .incidental = true},
    READER_PARAMS,
    {0},
};

/* Any text could be a table, so in a folder only the extension tells. */
static bool is_table(const weir_engine *engine, finding finding, const char *path)
{
    (void)engine;
    if (finding == FOUND_FILE)
        return is_listed("csv,tsv,tab,data,npy,mtx", extension_of(path));
    return finding == FOUND_NAMED || finding == FOUND_STANDARD;
}

static weir_status check_size(const weir_stage *stage, uint64_t size, weir_error *error)
{
    long long most = weir_key_int(stage, "max_size");
    return size > (uint64_t)most
               ? weir_fail(error, WEIR_FAILED, "it takes more than max_size (%lld bytes)", most)
               : WEIR_OK;
}

static weir_status emit_standard(const weir_stage *stage, weir_emitter *out, inlet *in,
                                 weir_error *error)
{
    span bytes = {in->data, in->data + in->size};
    weir_item *item =
        weir_item_new(weir_stage_engine(stage), npy_begins(bytes) ? "stdin.npy" : "stdin.csv");
    weir_status status = item && weir_item_set_path(item, "-") ? check_size(stage, in->size, error)
                                                               : weir_no_memory(error);
    if (status == WEIR_OK)
        status = inlet_take_payload(in, in->size, "", item, error);
    if (status == WEIR_OK || status == WEIR_FAILED)
        return (status == WEIR_OK ? weir_emit : weir_emit_failure)(out, item, error);
    weir_item_free(item);
    return status;
}

static weir_status read_standard(const weir_stage *stage, weir_emitter *out, const char *path,
                                 const char *key, weir_error *error)
{
    (void)path, (void)key;
    inlet in = {STDIN_FILENO, .name = "standard input"};
    weir_status status = inlet_need(&in, stage, (size_t)weir_key_int(stage, "max_size") + 1, error);
    if (status == WEIR_OK)
        status = emit_standard(stage, out, &in, error);
    inlet_free(&in);
    return status;
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    static const file_kind tables = {is_table,
                                     "holds no table (.csv, .tsv, .tab, .data, .npy or .mtx)",
                                     .read_stream = read_standard};
    reader_prepare(stage, &tables);
    const char *encoding = weir_key_text(stage, "encoding");
    if (encoding && !is_charset(encoding))
        return weir_key_error(stage, "encoding", error, "knows no encoding \"%s\"; see iconv -l",
                              encoding);
    return WEIR_OK;
}

static weir_status fetch(const weir_stage *stage, weir_item *item, weir_error *error)
{
    struct stat status;
    int file = open_regular(weir_item_path(item), &status, error);
    if (file < 0)
        return WEIR_FAILED;
    weir_status result = check_size(stage, (uint64_t)status.st_size, error);
    if (result == WEIR_OK)
        result = load_bytes(file, (size_t)status.st_size, item, error);
    close(file);
    return result;
}

static weir_status fill_array(const market *matrix, weir_item *item, weir_error *error)
{
    weir_shape shape = {WEIR_TENSOR, WEIR_F64, .rank = 2,
                        .dimensions = {matrix->rows, matrix->columns}};
    double *values = weir_item_allocate(item, &shape, error);
    if (!values)
        return error->status;
    memset(values, 0, weir_shape_size(&shape));
    for (const market_entry *at = matrix->entries; at < matrix->entries + matrix->count; at++)
        values[(size_t)at->row * matrix->columns + at->column] += at->value;
    return WEIR_OK;
}

static weir_status parse_market(const weir_stage *stage, span bytes, weir_item *item,
                                weir_error *error)
{
    market matrix;
    weir_status status = market_read(bytes, &matrix, error);
    if (status == WEIR_OK)
        status = check_size(stage, sizeof(double) * matrix.rows * matrix.columns, error);
    if (status == WEIR_OK)
        status = fill_array(&matrix, item, error);
    free(matrix.entries);
    return status;
}

typedef struct origin {
    const weir_stage *stage;
    const weir_item *item;
} origin;

static void warn(void *user, const char *message)
{
    const origin *origin = user;
    weir_stage_warn(origin->stage, "%s: %s", weir_item_path(origin->item), message);
}

static weir_status parse_csv(const weir_stage *stage, span bytes, weir_item *item,
                             weir_error *error)
{
    csv_settings settings = {
        .encoding = weir_key_text(stage, "encoding"),
        .separator = "\0,;\t| "[weir_key_int(stage, "separator")],
        .decimal = "\0.,"[weir_key_int(stage, "decimal")],
        .header = (csv_header)weir_key_int(stage, "header"),
        .skips = weir_key_given(stage, "skip"),
        .skip = (uint64_t)weir_key_int(stage, "skip"),
        .keeps_total = weir_key_int(stage, "total") == 1,
        .missing = weir_key_text(stage, "missing"),
        .text = weir_key_text(stage, "text"),
        .warn = warn,
        .user = &(origin){stage, item},
    };
    return csv_read(bytes, &settings, item, error);
}

static weir_status load(weir_stage *stage, weir_item *item, weir_error *error)
{
    weir_status status =
        weir_item_shape(item)->payload == WEIR_NOTHING ? fetch(stage, item, error) : WEIR_OK;
    if (weir_stage_request(stage)->watch && !is_as_stamped(item))
        return WEIR_DROPPED; /* it has gone, or will come again */
    if (status != WEIR_OK)
        return status;
    weir_item *file = weir_item_copy(item); /* keeps the bytes while the payload is replaced */
    if (!file)
        return weir_no_memory(error);
    const char *data = weir_item_data(file), *extension = extension_of(weir_item_key(item));
    span bytes = {data, data + weir_item_shape(file)->length};
    if (!span_size(bytes))
        status = weir_fail(error, WEIR_FAILED, "the file is empty");
    else if (market_begins(bytes) || is_listed("mtx", extension))
        status = parse_market(stage, bytes, item, error);
    else if (npy_begins(bytes) || is_listed("npy", extension))
        status = npy_read(bytes, item, error);
    else
        status = parse_csv(stage, bytes, item, error);
    weir_item_free(file);
    return status;
}

const weir_operator weir_read_table = {
    .size = sizeof(weir_operator),
    .name = "read_table",
    .help = "Read CSV as a table, and .npy or Matrix Market as an array; a file is an item\n"
            "The separator, the decimal mark, the encoding, a title and the header are guessed. A "
            "column holds whole numbers, other numbers or text. A file with a stray word among "
            "numbers, or a row of the wrong length, fails with the row and the column.",
    .params = WEIR_PARAMS(params),
    .ports = {.gives = WEIR_TABLE | WEIR_TENSOR},
    .source = {.produce = reader_produce,
               .load = load,
               .count = reader_count,
               .owns = reader_owns,
               .settled = reader_settled},
    .state_size = sizeof(reader),
    .prepare = prepare,
    .open = reader_open,
    .release = reader_release,
    .begin = reader_begin,
};
