/* A mirror image. */
#include "move.h"

enum {
    HORIZONTAL,
    VERTICAL
};

static const weir_param params[] = {
    {"direction", WEIR_CHOICE, "Which way the pixels move", .choices = "horizontal,vertical,both"},
    {0},
};

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    int64_t direction = weir_key_int(stage, "direction");
    motion motion = {.reverse_x = direction != VERTICAL, .reverse_y = direction != HORIZONTAL};
    return move_prepare(stage, motion, error);
}

const weir_operator weir_flip = {
    .size = sizeof(weir_operator),
    .name = "flip",
    .help = "Mirror the image\n"
            "`horizontal` swaps left and right, and `vertical` swaps top and bottom.",
    .params = WEIR_PARAMS(params),
    .map = {.forms = WEIR_FORMS(move_forms), .halo = move_halo},
    .state_size = sizeof(motion),
    .prepare = prepare,
};
