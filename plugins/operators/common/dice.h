/* Chance that depends only on the keys `seed` and `epoch`, the stage's name and the item's key. */
#ifndef COMMON_DICE_H
#define COMMON_DICE_H

#include <weir/stage.h>

/* clang-format off */
#define DICE_PARAMS \
    {"seed", WEIR_INT, "Another one gives other draws", .fallback = "0"}, \
    {"epoch", WEIR_INT, "Likewise; for counting the passes over a data set", .fallback = "0"}
/* clang-format on */

typedef uint64_t dice;

static inline uint64_t dice_stir(dice *dice, uint64_t word)
{
    uint64_t x = (*dice ^ word) + 0x9e3779b97f4a7c15;
    for (int round = 0; round < 2; round++)
        x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
    return *dice = x ^ x >> 32;
}

static inline void dice_stir_text(dice *dice, const char *text)
{
    for (; text && *text; text++)
        dice_stir(dice, (uint8_t)*text);
    dice_stir(dice, 0);
}

static inline dice dice_for(const weir_stage *stage, const weir_item *item)
{
    dice dice = 0;
    dice_stir(&dice, (uint64_t)weir_key_int(stage, "seed"));
    dice_stir(&dice, (uint64_t)weir_key_int(stage, "epoch"));
    dice_stir_text(&dice, weir_stage_name(stage));
    dice_stir_text(&dice, weir_item_key(item));
    return dice;
}

/* From 0 up to, but never, 1. */
static inline double dice_throw(dice *dice)
{
    return (double)(dice_stir(dice, 0) >> 11) * 0x1p-53;
}

#endif
