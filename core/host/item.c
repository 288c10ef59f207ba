/* Items and their payloads. */
#include <stdlib.h>
#include <string.h>

#include "base/value.h"
#include "host/item.h"

enum {
    POOLED_FROM = 64 << 10
}; /* bytes; smaller payloads come from malloc */

static bool replace_string(char **string, const char *value)
{
    char *copy = strdup(value);
    if (!copy)
        return false;
    free(*string);
    *string = copy;
    return true;
}

weir_item *weir_item_new(weir_engine *engine, const char *key)
{
    weir_item *item = calloc(1, sizeof *item);
    if (!item || !replace_string(&item->key, key ? key : "")) {
        free(item);
        return NULL;
    }
    item->engine = engine;
    item->input = NO_INPUT;
    item->shape.payload = WEIR_NOTHING;
    return item;
}

weir_item *item_without_payload(const weir_item *item)
{
    weir_item *copy = weir_item_new(item->engine, item->key);
    if (!copy || (item->path && !weir_item_set_path(copy, item->path))) {
        weir_item_free(copy);
        return NULL;
    }
    copy->input = item->input;
    copy->part = item->part;
    copy->arrival = item->arrival;
    copy->fields = weir_value_share(item->fields);
    copy->attachments = item->attachments;
    if (copy->attachments)
        copy->attachments->references++;
    return copy;
}

weir_item *weir_item_copy(const weir_item *item)
{
    weir_item *copy = item_without_payload(item);
    if (copy)
        item_set_payload(copy, &item->shape, item->buffer, item->offset);
    return copy;
}

void weir_item_free(weir_item *item)
{
    if (!item)
        return;
    for (attachment *next, *at = item->attachments; at && --at->references == 0; at = next) {
        next = at->next;
        free(at);
    }
    buffer_release(item->buffer);
    weir_value_free(item->fields);
    free(item->key);
    free(item->path);
    free(item);
}

uint64_t weir_item_input(const weir_item *item)
{
    return item->input;
}

uint64_t weir_item_part(const weir_item *item)
{
    return item->part;
}

double weir_item_arrival(const weir_item *item)
{
    return item->arrival;
}

const char *weir_item_key(const weir_item *item)
{
    return item->key;
}

bool weir_item_set_key(weir_item *item, const char *key)
{
    return replace_string(&item->key, key);
}

const char *weir_item_path(const weir_item *item)
{
    return item->path ? item->path : item->key;
}

bool weir_item_set_path(weir_item *item, const char *path)
{
    return replace_string(&item->path, path);
}

const weir_shape *weir_item_shape(const weir_item *item)
{
    return &item->shape;
}

const void *weir_item_data(const weir_item *item)
{
    return item->buffer && item->buffer->on_host ? item->buffer->host + item->offset : NULL;
}

void item_set_payload(weir_item *item, const weir_shape *shape, buffer *payload, size_t offset)
{
    buffer *previous = item->buffer;
    item->shape = *shape;
    item->buffer = buffer_share(payload);
    item->offset = offset;
    buffer_release(previous);
}

static buffer *buffer_for(const weir_item *item, const weir_shape *shape, weir_error *error)
{
    size_t size = weir_shape_size(shape);
    if (size == SIZE_MAX) {
        weir_fail(error, WEIR_FAILED, "a payload's shape is malformed or too large");
        return NULL;
    }
    buffer *buffer = buffer_new(item->engine, size);
    if (buffer)
        buffer->on_host = true;
    else
        weir_no_memory(error);
    return buffer;
}

void *weir_item_allocate(weir_item *item, const weir_shape *shape, weir_error *error)
{
    buffer *buffer = buffer_for(item, shape, error);
    if (!buffer)
        return NULL;
    if (buffer->size < POOLED_FROM) {
        buffer->owner = buffer->host = malloc(buffer->size ? buffer->size : 1);
        buffer->release = free;
    } else {
        buffer_reserve_host(buffer, item->near, error);
    }
    void *data = buffer->host;
    if (data)
        item_set_payload(item, shape, buffer, 0);
    else
        weir_fail(error, WEIR_FAILED, "there is not memory enough for %zu bytes", buffer->size);
    buffer_release(buffer);
    return data;
}

weir_status weir_item_wrap(weir_item *item, const weir_shape *shape, const void *data,
                           void (*release)(void *owner), void *owner, weir_error *error)
{
    buffer *buffer = buffer_for(item, shape, error);
    if (!buffer) {
        if (release)
            release(owner);
        return error->status;
    }
    buffer->host = (uint8_t *)data;
    buffer->release = release;
    buffer->owner = owner;
    item_set_payload(item, shape, buffer, 0);
    buffer_release(buffer);
    return WEIR_OK;
}

const weir_value *weir_item_fields(const weir_item *item)
{
    return item->fields;
}

static bool replace_fields(weir_item *item, weir_value *fields)
{
    if (!fields)
        return false;
    weir_value_free(item->fields);
    item->fields = fields;
    return true;
}

bool weir_item_set_field(weir_item *item, const char *name, weir_value *value)
{
    weir_value *own = record_merge(item->fields, NULL); /* the old record may be shared */
    return replace_fields(item, value_unless_failed(own, weir_record_set(own, name, value)));
}

bool weir_item_set_fields(weir_item *item, weir_value *record)
{
    if (weir_type_of(record) != WEIR_VALUE_RECORD) {
        weir_value_free(record);
        return false;
    }
    if (!item->fields)
        return replace_fields(item, record);
    bool set = replace_fields(item, record_merge(record, item->fields));
    weir_value_free(record);
    return set;
}

bool item_merge_fields(weir_item *item, const weir_item *other)
{
    return !other->fields || replace_fields(item, record_merge(item->fields, other->fields));
}

bool weir_item_attach(weir_item *item, const char *name, const void *data, size_t size)
{
    size_t name_size = strlen(name) + 1;
    attachment *head = malloc(sizeof *head + size + name_size);
    if (!head)
        return false;
    head->references = 1;
    head->next = item->attachments;
    head->size = size;
    if (size)
        memcpy(head->data, data, size);
    head->name = memcpy(head->data + size, name, name_size);
    item->attachments = head;
    return true;
}

const void *weir_item_attachment(const weir_item *item, const char *name, size_t *size)
{
    const attachment *found = item->attachments;
    while (found && strcmp(found->name, name) != 0)
        found = found->next;
    if (size)
        *size = found ? found->size : 0;
    return found && found->size ? found->data : NULL;
}
