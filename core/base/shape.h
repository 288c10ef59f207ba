/* Words for shapes, in messages. */
#ifndef BASE_SHAPE_H
#define BASE_SHAPE_H

#include <weir/types.h>

/* Of the first payload in a mask, such as "images". */
const char *payload_name(uint32_t payloads);

#endif
