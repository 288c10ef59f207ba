/* An item as bytes: a header, then pieces that each begin with their length. The pieces are the
 * key, the path, the fields as JSON, the payload, and a name and data for each attachment. */
#include <stdlib.h>
#include <string.h>

#include "base/pieces.h"
#include "host/item.h"

typedef struct header {
    uint64_t magic, size, input, part;
    weir_shape shape;
} header;

static const uint64_t magic = 0x0100000072696557; /* "Weir" and a version; shows byte order too */

weir_status weir_item_serialize(const weir_item *item, void **data, size_t *size, weir_error *error)
{
    *data = NULL;
    if (item->buffer && !weir_item_data(item))
        return weir_fail(error, WEIR_INVALID, "the item's payload is only on a device");
    char *fields = weir_to_json(item->fields);
    if (!fields)
        return weir_no_memory(error);
    text out = {0};
    header head = {magic, 0, item->input, item->part, item->shape};
    text_add_bytes(&out, &head, sizeof head);
    add_string(&out, item->key);
    add_string(&out, weir_item_path(item));
    add_string(&out, fields);
    add_piece(&out, weir_item_data(item), weir_shape_size(&item->shape));
    for (const attachment *at = item->attachments; at; at = at->next) {
        if (weir_item_attachment(item, at->name, NULL) == at->data) {
            add_string(&out, at->name);
            add_piece(&out, at->data, at->size);
        }
    }
    free(fields);
    head.size = *size = out.length;
    if (!(*data = text_finish(&out)))
        return weir_no_memory(error);
    memcpy(*data, &head, sizeof head);
    return WEIR_OK;
}

static bool take_payload(reader *in, const weir_shape *shape, weir_item *item, weir_error *error)
{
    uint64_t size;
    const char *payload = take_piece(in, &size);
    if (!payload || size != weir_shape_size(shape))
        return false;
    if (shape->payload == WEIR_NOTHING)
        return true;
    void *copy = weir_item_allocate(item, shape, error);
    return copy && memcpy(copy, payload, size);
}

static bool take_item(reader *in, weir_item *item, weir_error *error)
{
    header head;
    take_copy(in, &head, sizeof head);
    if (head.magic != magic || head.size != sizeof head + in->left)
        return false;
    item->input = head.input;
    item->part = head.part;
    const char *key = take_string(in);
    const char *path = take_string(in);
    const char *fields = take_string(in);
    if (!key || !path || !fields || !weir_item_set_key(item, key) ||
        !weir_item_set_path(item, path) || !take_payload(in, &head.shape, item, error))
        return false;
    if (strcmp(fields, "null") != 0) {
        item->fields = weir_from_json(fields, strlen(fields));
        if (weir_type_of(item->fields) != WEIR_VALUE_RECORD)
            return false;
    }
    while (in->left) {
        uint64_t size;
        const char *name = take_string(in);
        const char *data = take_piece(in, &size);
        if (!name || !data || !weir_item_attach(item, name, data, size))
            return false;
    }
    return true;
}

weir_status weir_item_deserialize(weir_engine *engine, const void *data, size_t size,
                                  weir_item **item, weir_error *error)
{
    *item = weir_item_new(engine, NULL);
    if (!*item)
        return weir_no_memory(error);
    if (take_item(&(reader){data, size, false}, *item, error))
        return WEIR_OK;
    weir_item_free(*item);
    *item = NULL;
    return weir_fail(error, WEIR_FAILED, "these bytes are not a whole serialised item");
}
