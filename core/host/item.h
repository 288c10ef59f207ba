/* The inside of an item. */
#ifndef HOST_ITEM_H
#define HOST_ITEM_H

#include <weir/item.h>

#include "host/buffer.h"

/* A list that copies share: attaching puts a new head before it, which hides older namesakes. */
typedef struct attachment {
    atomic_size_t references;
    struct attachment *next;
    const char *name; /* stored after the data */
    size_t size;
    _Alignas(max_align_t) uint8_t data[];
} attachment;

#define NO_INPUT UINT64_MAX /* until an item is emitted */

struct weir_item {
    weir_engine *engine;
    uint64_t input, part;
    double arrival;
    char *key, *path;
    weir_value *fields;
    attachment *attachments;
    weir_shape shape;
    buffer *buffer; /* NULL with no payload */
    size_t offset;
    device *near; /* where a payload that is allocated for it will go, if that is known */
};

/* Shares `buffer`. */
void item_set_payload(weir_item *item, const weir_shape *shape, buffer *buffer, size_t offset);
/* A copy with no payload, or NULL when out of memory. */
weir_item *item_without_payload(const weir_item *item);
/* Adds the fields of `other` that `item` lacks. */
bool item_merge_fields(weir_item *item, const weir_item *other);

#endif
