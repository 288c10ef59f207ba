/* Operators for pipelines that are checked and never run: a key of each type, and each role. */
#include "fuzz.h"

#include "host/named.h"

extern const weir_operator weir_filter;

static const weir_param keys[] = {
    {"count", WEIR_INT, "Whole", .fallback = "1", .min = -5, .max = 1000, .tunable = true},
    {"seed", WEIR_INT, "Whole, with no limit", .fallback = "0"},
    {"amount", WEIR_FLOAT, "Real", .fallback = "1", .min = 0, .max = 1},
    {"enlarge", WEIR_BOOL, "Yes or no", .fallback = "no"},
    {"fit", WEIR_CHOICE, "One of several", .choices = "inside,cover,stretch"},
    {"code", WEIR_TEXT, "Text", .fallback = NULL},
    {"path", WEIR_PATH, "A file", .fallback = NULL},
    {"room", WEIR_SIZE, "Bytes", .fallback = "1G"},
    {"color", WEIR_COLOR, "A colour", .fallback = "white"},
    {"weights", WEIR_NUMBERS, "A list", .min = -100, .max = 100},
    {"param.", WEIR_FLOAT, "A family", .fallback = NULL},
    {0},
};

static const weir_param clauses[] = {
    {"require", WEIR_TEXT, "Of the input", .fallback = NULL},
    {"ensure", WEIR_TEXT, "Of the output", .fallback = NULL},
    {0},
};

static weir_status load(weir_stage *stage, weir_item *item, weir_error *error)
{
    (void)stage, (void)item, (void)error;
    abort();
}

static weir_status process(weir_stage *stage, const weir_item *const *inputs, weir_emitter *out,
                           weir_error *error)
{
    (void)stage, (void)inputs, (void)out, (void)error;
    abort();
}

static weir_status commit(weir_stage *stage, const weir_item *item, void *draft, weir_error *error)
{
    (void)stage, (void)item, (void)draft, (void)error;
    abort();
}

#define OPERATOR(called, table, ...) \
    (&(const weir_operator){sizeof(weir_operator), called, "Never runs", WEIR_PARAMS(table), \
                            __VA_ARGS__})

WEIR_PLUGIN(.operators = WEIR_OPERATORS(
                OPERATOR("read", keys, .ports.gives = WEIR_IMAGE, .source.load = load),
                OPERATOR("rows", keys, .ports.gives = WEIR_TABLE, .source.load = load),
                OPERATOR("tone", keys, .pointwise.source = "void apply(pixel *p) {}"),
                OPERATOR("blend", keys, .ports.takes = {WEIR_IMAGE, WEIR_IMAGE},
                         .map.process = process),
                OPERATOR("contract", clauses, .ports.takes = {WEIR_ANY}, .map.process = process),
                OPERATOR("write", keys, .ports.takes = {WEIR_ANY}, .sink.commit = commit),
                &weir_filter));

/* The Makefile has this called for named_plugin_open, so that no input compiles or loads a file. */
weir_status refuse_plugin(weir_engine *engine, const char *path, const named_plugin **opened,
                          weir_error *error)
{
    (void)engine, (void)opened;
    return weir_fail(error, WEIR_INVALID, "%s is not opened here", path);
}

weir_status check_pipeline(weir_pipeline *pipeline, weir_error *error)
{
    weir_value *stages;
    weir_status status = weir_pipeline_stages(pipeline, &stages, error);
    for (size_t i = 0; i < weir_count_of(stages); i++) {
        const weir_value *from = weir_record_get(weir_list_get(stages, i), "from");
        for (size_t port = 0; port < weir_count_of(from); port++)
            EXPECT((size_t)weir_as_int(weir_list_get(from, port)) < i);
    }
    weir_value_free(stages);
    weir_pipeline_free(pipeline);
    return status;
}
