/* A mirror image. */
#include "../common/dice.h"
#include "move.h"

enum {
    HORIZONTAL,
    VERTICAL
};

static const weir_param params[] = {
    {"direction", WEIR_CHOICE, "Which way the pixels move", .choices = "horizontal,vertical,both"},
    {"chance", WEIR_FLOAT, "That a picture is flipped", .fallback = "1", .min = 0, .max = 1},
    DICE_PARAMS,
    {0},
};

static bool is_chosen(const weir_stage *stage, const weir_item *item)
{
    dice dice = dice_for(stage, item);
    return dice_throw(&dice) < weir_key_float(stage, "chance");
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    int64_t direction = weir_key_int(stage, "direction");
    motion motion = {.reverse_x = direction != VERTICAL, .reverse_y = direction != HORIZONTAL};
    motion.reverses = weir_key_float(stage, "chance") < 1 ? is_chosen : NULL;
    return move_prepare(stage, motion, error);
}

const weir_operator weir_flip = {
    .size = sizeof(weir_operator),
    .name = "flip",
    .help = "Mirror the image\n"
            "`horizontal` swaps left and right, and `vertical` swaps top and bottom. A `chance` "
            "depends only on `seed`, `epoch`, the stage's name and the item's key.",
    .params = WEIR_PARAMS(params),
    .map = {.forms = WEIR_FORMS(move_forms), .halo = move_halo},
    .state_size = sizeof(motion),
    .prepare = prepare,
};
