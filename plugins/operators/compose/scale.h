/* Scaling a mark on the host. */
#ifndef COMPOSE_SCALE_H
#define COMPOSE_SCALE_H

#include <weir/item.h>

/* The image at another size, with its own channels in 16 bits, for the caller to free. NULL when
 * out of memory. */
uint16_t *scale_mark(const weir_item *mark, uint32_t width, uint32_t height);

#endif
