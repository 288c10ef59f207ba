/* What blend and overlay share on the host. */
#ifndef COMPOSE_MODES_H
#define COMPOSE_MODES_H

#include <weir/operator.h>

#define MODES "normal,over,multiply,screen,overlay,add,subtract,difference,darken,lighten"

/* Colour if either has it. Nothing shows through an opaque picture, so only its alpha counts. */
static inline uint32_t composite_channels(const weir_shape *below, const weir_shape *above)
{
    return below->channels + (below->channels < 3 && above->channels >= 3 ? 2 : 0);
}

#endif
