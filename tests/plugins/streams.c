/* A source, a reduce and a sink, to show what travels between them and in what order. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <weir/operator.h>

static const weir_param numbers_params[] = {
    {.name = "first", .type = WEIR_INT, .fallback = "0"},
    {.name = "end", .type = WEIR_INT, .fallback = "10"},
    {.name = "mark_every", .type = WEIR_INT, .fallback = "1000000000"},
    {.name = "tally", .type = WEIR_PATH, .help = "Gets a byte for each item emitted"},
    {0},
};

static weir_item *make_number(weir_stage *stage, int64_t n, weir_error *error)
{
    char key[32];
    snprintf(key, sizeof key, "n%lld", (long long)n);
    weir_item *item = weir_item_new(weir_stage_engine(stage), key);
    const weir_column columns[] = {{.name = "value", .sample = WEIR_I32, .count = 3},
                                   {.name = "flag", .sample = WEIR_U8, .count = 1}};
    char *table = weir_item_allocate_table(item, columns, 2, error);
    int32_t *values = (int32_t *)(table + weir_item_column(item, 0)->offset);
    for (int i = 0; i < 3; i++)
        values[i] = (int32_t)n + i;
    weir_item_set_field(item, "n", weir_int(n));
    return item;
}

static weir_status produce_numbers(weir_stage *stage, weir_emitter *out, weir_error *error)
{
    FILE *tally = weir_key_given(stage, "tally") ? fopen(weir_key_text(stage, "tally"), "w") : NULL;
    weir_status status = WEIR_OK;
    for (int64_t n = weir_key_int(stage, "first"); n < weir_key_int(stage, "end") && !status; n++) {
        status = weir_emit(out, make_number(stage, n, error), error);
        if (tally && fputc('.', tally))
            fflush(tally);
        if (!status && (n + 1) % weir_key_int(stage, "mark_every") == 0) {
            status = weir_emit_watermark(out, (double)n, error);
            status = status ? status : weir_emit_checkpoint(out, (uint64_t)n, error);
        }
    }
    if (tally)
        fclose(tally);
    return status;
}

/* Tables n, n + 1, n + 2 with a field n, and now and then a watermark and a checkpoint. */
static const weir_operator numbers = {
    .size = sizeof(weir_operator),
    .name = "numbers",
    .params = WEIR_PARAMS(numbers_params),
    .ports = {.gives = WEIR_TABLE},
    .source = {.produce = produce_numbers},
};

static weir_status add_up(weir_stage *stage, const weir_item *item, weir_emitter *out,
                          weir_error *error)
{
    (void)out, (void)error;
    *(int64_t *)weir_stage_state(stage) +=
        weir_as_int(weir_record_get(weir_item_fields(item), "n"));
    return WEIR_OK;
}

static weir_value *save_total(weir_stage *stage)
{
    return weir_int(*(int64_t *)weir_stage_state(stage));
}

static weir_status restore_total(weir_stage *stage, const weir_value *state, weir_error *error)
{
    (void)error;
    *(int64_t *)weir_stage_state(stage) = weir_as_int(state);
    return WEIR_OK;
}

static weir_status emit_total(weir_stage *stage, const weir_marker *marker, weir_emitter *out,
                              weir_error *error)
{
    if (marker->kind != WEIR_WATERMARK && marker->kind != WEIR_STREAM_END)
        return WEIR_OK;
    weir_item *item = weir_item_new(weir_stage_engine(stage), "total");
    weir_item_set_field(item, "total", save_total(stage));
    return weir_emit(out, item, error);
}

/* The sum of the fields n so far, at each watermark and at the end. */
static const weir_operator total = {
    .size = sizeof(weir_operator),
    .name = "total",
    .ports = {.takes = {WEIR_ANY}, .gives = WEIR_NOTHING, .fields_only = true},
    .reduce = {.take = add_up, .mark = emit_total},
    .state_size = sizeof(int64_t),
    .save = save_total,
    .restore = restore_total,
};

static weir_status add_rank(weir_stage *stage, const weir_item *item, weir_emitter *out,
                            weir_error *error)
{
    weir_item *copy = weir_item_copy(item);
    if (copy)
        weir_item_set_field(copy, "rank", weir_int((*(int64_t *)weir_stage_state(stage))++));
    return weir_emit(out, copy, error);
}

/* Passes each item on, with the number of those before it. */
static const weir_operator rank = {
    .size = sizeof(weir_operator),
    .name = "rank",
    .reduce.take = add_rank,
    .state_size = sizeof(int64_t),
};

static weir_status print(weir_value *line)
{
    char *json = weir_to_json(line);
    dprintf(STDOUT_FILENO, "%s\n", json);
    free(json);
    weir_value_free(line);
    return WEIR_OK;
}

/* Of a tensor, or of a table's first column. */
static weir_value *list_values(const weir_item *item)
{
    const weir_column *column = weir_item_column(item, 0);
    const char *data = weir_item_data(item);
    uint64_t count = column ? column->count : weir_item_shape(item)->dimensions[0];
    weir_value *values = weir_list();
    for (uint64_t i = 0; i < count; i++)
        weir_list_add(values,
                      weir_int(((const int32_t *)(data + (column ? column->offset : 0)))[i]));
    return values;
}

static weir_status print_item(weir_stage *stage, const weir_item *item, void *draft,
                              weir_error *error)
{
    (void)draft, (void)error;
    char *fields = weir_to_json(weir_item_fields(item));
    weir_value *line =
        weir_item_fields(item) ? weir_from_json(fields, strlen(fields)) : weir_record();
    free(fields);
    weir_record_set(line, "sink", weir_text(weir_stage_name(stage)));
    weir_record_set(line, "key", weir_text(weir_item_key(item)));
    weir_record_set(line, "input", weir_int((int64_t)weir_item_input(item)));
    weir_record_set(line, "part", weir_int((int64_t)weir_item_part(item)));
    weir_record_set(line, "values", list_values(item));
    return print(line);
}

static weir_status print_marker(weir_stage *stage, const weir_marker *marker, weir_error *error)
{
    static const char *const kinds[] = {"finished",  "failed",     "filtered",
                                        "watermark", "checkpoint", "end"};
    (void)error;
    weir_value *line = weir_record();
    weir_record_set(line, "sink", weir_text(weir_stage_name(stage)));
    weir_record_set(line, "marker", weir_text(kinds[marker->kind]));
    weir_record_set(line, "number", weir_int((int64_t)marker->number));
    weir_record_set(line, "time", weir_real(marker->time));
    return print(line);
}

/* Both print a line of JSON for each item and marker. */
static const weir_operator dump = {
    .size = sizeof(weir_operator),
    .name = "dump",
    .ports = {.takes = {WEIR_ANY}},
    .sink = {.commit = print_item, .mark = print_marker},
};

static const weir_operator dump_fields = {
    .size = sizeof(weir_operator),
    .name = "dump_fields",
    .ports = {.takes = {WEIR_ANY}, .fields_only = true},
    .sink = {.commit = print_item, .mark = print_marker},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&numbers, &total, &rank, &dump, &dump_fields));
