/* The two ends through which an embedding program feeds a pipeline and takes its results. */
#include <weir/operator.h>

static const weir_param push_params[] = {
    {"decode", WEIR_BOOL, "Decode payloads of bytes as image files", .fallback = "yes"},
    {"max_pixels", WEIR_INT, "Refuse a file that claims more", .fallback = "500000000", .min = 1,
     .max = 1e14},
    {0},
};

static bool decoding(const weir_stage *stage, weir_decoding *settings)
{
    settings->max_pixels = (uint64_t)weir_key_int(stage, "max_pixels");
    return weir_key_bool(stage, "decode");
}

static const weir_operator push = {
    .size = sizeof(weir_operator),
    .name = "push",
    .help = "Take the items that a program gives to weir_run_push",
    .params = WEIR_PARAMS(push_params),
    .ports = {.gives = WEIR_ANY},
    .source = {.decoding = decoding},
};

static weir_status commit(weir_stage *stage, const weir_item *item, void *draft, weir_error *error)
{
    (void)draft;
    return weir_stage_deliver(stage, item, error);
}

static const weir_operator pull = {
    .size = sizeof(weir_operator),
    .name = "pull",
    .help = "Hand items to a program that calls weir_run_pull",
    .ports = {.takes = {WEIR_ANY}},
    .sink = {.commit = commit, .mark = weir_stage_deliver_marker, .delivers = true},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&push, &pull));
