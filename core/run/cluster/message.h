/* What one rank sends another: a head, which is read, and a body of payloads, which go straight
 * from the buffers where they lie into one of the receiver's. */
#ifndef RUN_CLUSTER_MESSAGE_H
#define RUN_CLUSTER_MESSAGE_H

#include <weir/transport.h>

#include "base/pieces.h"
#include "host/item.h"

typedef enum topic {
    /* From rank 0, each once and in this order; the first only if its run gets that far. */
    TOPIC_INVITATION,
    TOPIC_END,
    TOPIC_FAREWELL,
    /* To rank 0. Every helper sends one report, and nothing after it. */
    TOPIC_READY,
    TOPIC_STOP,
    TOPIC_FAULT,
    TOPIC_REPORT,
    /* Between any two. */
    TOPIC_VALUE,
    TOPIC_LETTER,
} topic;

/* A part of the body. */
typedef struct extent {
    size_t place, bytes;
    buffer *buffer; /* the sender's, held until it has gone */
    size_t offset;
} extent;

typedef struct message {
    struct message *next;
    topic topic;
    uint64_t subject; /* a number that goes with the topic */
    uint32_t rank;    /* that it is for, or from */
    text head;
    extent *extents;
    size_t extent_count, body_size;
    bool from_device; /* all of the body */
    buffer *body;     /* the receiver's; NULL if there is none */
    weir_delivery *delivery;
} message;

/* NULL when out of memory. After that, running out shows in `head.failed`. */
message *message_new(topic topic, uint64_t subject, uint32_t rank);
/* Takes NULL. */
void message_free(message *message);

/* Its payload must be ready, on the host or on a device that the transport reaches. */
void message_add_item(message *message, const weir_item *item, bool with_payload);
/* Sends a part that is on the host from a copy in ordinary memory. */
void message_copy_extent(message *message, extent *part);
/* NULL on failure. One that was sent without its payload keeps its shape. */
weir_item *message_take_item(const message *message, reader *in, weir_engine *engine);

static inline reader message_reader(const message *message)
{
    return (reader){message->head.data, message->head.length, false};
}

/* Puts all else that a receiver needs at the end of the head, and takes it off again. */
void message_seal(message *message);
bool message_unseal(message *message);
/* One for the head and one for each extent, for the caller to free. NULL on failure. */
weir_span *message_spans(const message *message, weir_error *error);

#endif
