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

extern const weir_operator weir_pull;

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&push, &weir_pull));
