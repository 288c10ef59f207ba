/* Putting items into messages, and taking them out. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "run/cluster/message.h"
#include "run/transfer.h"

#define NO_PLACE UINT64_MAX

/* What weir_item_serialize leaves out, and where the payload is. */
typedef struct item_slip {
    weir_shape shape;
    double arrival;
    uint64_t has_path, place;
} item_slip;

/* The end of a head. Before it are the place and the bytes of each extent. */
typedef struct seal {
    uint64_t topic, subject, extent_count, body_size, from_device;
} seal;

message *message_new(topic topic, uint64_t subject, uint32_t rank)
{
    message *made = malloc(sizeof *made);
    if (made)
        *made = (message){.topic = topic, .subject = subject, .rank = rank, .from_device = true};
    return made;
}

void message_free(message *message)
{
    if (!message)
        return;
    for (size_t i = 0; i < message->extent_count; i++)
        buffer_release(message->extents[i].buffer);
    buffer_release(message->body);
    free(message->extents);
    free(message->head.data);
    free(message);
}

/* Neighbours in a batch's allocation stay neighbours, and so go as one extent. */
static uint64_t add_payload(message *message, const weir_item *item)
{
    size_t place = round_up(message->body_size, ITEM_ALIGNMENT);
    size_t bytes = weir_shape_size(&item->shape);
    message->body_size = place + MAX(bytes, 1);
    message->from_device &= !item->buffer->on_host;
    if (!bytes)
        return place;
    extent *last = message->extent_count ? &message->extents[message->extent_count - 1] : NULL;
    if (last && last->buffer == item->buffer && item->offset == last->offset + place - last->place)
        last->bytes = place + bytes - last->place;
    else if ((last = APPEND(message->extents, message->extent_count)))
        *last = (extent){place, bytes, buffer_share(item->buffer), item->offset};
    message->head.failed |= !last;
    return place;
}

void message_add_item(message *message, const weir_item *item, bool with_payload)
{
    item_slip slip = {item->shape, item->arrival, item->path != NULL,
                      with_payload && item->buffer ? add_payload(message, item) : NO_PLACE};
    text_add_bytes(&message->head, &slip, sizeof slip);
    weir_item *label = item_without_payload(item);
    void *bytes = NULL;
    size_t size;
    weir_error lack;
    if (label && weir_item_serialize(label, &bytes, &size, &lack) == WEIR_OK)
        add_piece(&message->head, bytes, size);
    else
        message->head.failed = true;
    free(bytes);
    weir_item_free(label);
}

void message_copy_extent(message *message, extent *part)
{
    buffer *copy = buffer_new(part->buffer->engine, part->bytes);
    weir_error lack;
    if (!copy || buffer_reserve_host(copy, NULL, &lack) != WEIR_OK) {
        buffer_release(copy);
        message->head.failed = true;
        return;
    }
    memcpy(copy->host, part->buffer->host + part->offset, part->bytes);
    copy->on_host = true;
    buffer_release(part->buffer);
    *part = (extent){part->place, part->bytes, copy, 0};
}

static bool is_in_body(const message *message, uint64_t place, uint64_t bytes)
{
    return place < message->body_size && bytes <= message->body_size - place;
}

weir_item *message_take_item(const message *message, reader *in, weir_engine *engine)
{
    item_slip slip;
    uint64_t size;
    take_copy(in, &slip, sizeof slip);
    const char *bytes = take_piece(in, &size);
    bool has_payload = slip.place != NO_PLACE;
    weir_item *item;
    weir_error ignored;
    if (!bytes || (has_payload && !is_in_body(message, slip.place, weir_shape_size(&slip.shape))) ||
        weir_item_deserialize(engine, bytes, size, &item, &ignored) != WEIR_OK)
        return NULL;
    item->arrival = slip.arrival;
    if (!slip.has_path) { /* so that it goes on following the key */
        free(item->path);
        item->path = NULL;
    }
    item_set_payload(item, &slip.shape, has_payload ? message->body : NULL,
                     has_payload ? slip.place : 0);
    return item;
}

void message_seal(message *message)
{
    for (size_t i = 0; i < message->extent_count; i++) {
        add_count(&message->head, message->extents[i].place);
        add_count(&message->head, message->extents[i].bytes);
    }
    seal end = {message->topic, message->subject, message->extent_count, message->body_size,
                message->from_device};
    text_add_bytes(&message->head, &end, sizeof end);
}

static reader cut_off_end(text *head, size_t size)
{
    if (size > head->length)
        return (reader){.failed = true};
    head->length -= size;
    return (reader){head->data + head->length, size, false};
}

bool message_unseal(message *message)
{
    seal end;
    reader in = cut_off_end(&message->head, sizeof end);
    take_copy(&in, &end, sizeof end);
    if (in.failed || end.topic > TOPIC_LETTER || end.extent_count > message->head.length)
        return false;
    message->topic = (topic)end.topic;
    message->subject = end.subject;
    message->body_size = end.body_size;
    message->from_device = end.from_device;
    in = cut_off_end(&message->head, end.extent_count * 2 * sizeof(uint64_t));
    while (message->extent_count < end.extent_count) {
        extent *added = APPEND(message->extents, message->extent_count);
        if (!added)
            return false;
        added->place = take_count(&in);
        added->bytes = take_count(&in);
        if (in.failed || !is_in_body(message, added->place, added->bytes))
            return false;
    }
    return true;
}

static weir_status find_span(buffer *buffer, size_t offset, size_t bytes, weir_span *span,
                             weir_error *error)
{
    *span = (weir_span){buffer->host, offset, .bytes = bytes};
    if (buffer->on_host)
        return WEIR_OK;
    device *device = buffer_holder(buffer);
    weir_memory *memory;
    TRY(buffer_memory(buffer, device, &memory, error));
    span->memory = device->driver->native(WEIR_HANDLE_MEMORY, memory);
    span->context = device->driver->native(WEIR_HANDLE_CONTEXT, device->context);
    return WEIR_OK;
}

weir_span *message_spans(const message *message, weir_error *error)
{
    weir_span *spans = calloc(1 + message->extent_count, sizeof *spans);
    if (!spans) {
        weir_no_memory(error);
        return NULL;
    }
    spans[0] = (weir_span){message->head.data, .bytes = message->head.length};
    for (size_t i = 0; i < message->extent_count; i++) {
        const extent *part = &message->extents[i];
        if (find_span(part->buffer ? part->buffer : message->body,
                      part->buffer ? part->offset : part->place, part->bytes, &spans[1 + i],
                      error) != WEIR_OK) {
            free(spans);
            return NULL;
        }
    }
    return spans;
}
