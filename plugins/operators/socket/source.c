/* The source for lines or images that come over TCP. It reads no faster than the pipeline works, so
 * TCP holds the senders back. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "../common/frames.h"
#include "../common/lines.h"
#include "endpoint.h"

enum {
    MOST_PEERS = 64 /* at once; others wait their turn */
};

static const weir_param params[] = {
    ENDPOINT_PARAMS("listen"),
    {"max_pixels", WEIR_INT, "Refuse a frame that claims more", .fallback = "100000000", .min = 1,
     .max = 1e14, .incidental = true},
    {"drop", WEIR_BOOL, "Drop frames that come faster than they are done", .fallback = "no",
     .incidental = true},
    {0},
};

typedef struct peer {
    bool present;
    char name[NAME_SIZE];
    inlet in;
    line_reader lines;
} peer;

typedef struct receiver {
    endpoint endpoint;
    frame_source frames;
    peer peers[MOST_PEERS];
    size_t peer_count;
    bool had_peer;
} receiver;

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    receiver *self = weir_stage_state(stage);
    endpoint_init(&self->endpoint, stage);
    self->frames = (frame_source){stage, "frame", .may_drop = weir_key_bool(stage, "drop")};
    if (self->frames.may_drop && self->endpoint.format != FRAMES)
        return weir_key_error(stage, "drop", error, "can drop only frames");
    return WEIR_OK;
}

static weir_status open_source(weir_stage *stage, weir_error *error)
{
    const receiver *self = weir_stage_state(stage);
    const weir_request *request = weir_stage_request(stage);
    if (request->input_count && request->source_count == 1)
        return weir_fail(error, WEIR_INVALID, "[%s] reads from %s, and has no use for %s",
                         weir_stage_name(stage), self->endpoint.name, request->inputs[0]);
    weir_stage_declare(stage, self->endpoint.reconnects ? WEIR_ENDLESS : WEIR_LIVE);
    return WEIR_OK;
}

static weir_status begin(weir_stage *stage, weir_error *error)
{
    receiver *self = weir_stage_state(stage);
    return endpoint_listen(&self->endpoint, error);
}

static void part_from(receiver *self, peer *peer)
{
    close(peer->in.descriptor);
    inlet_free(&peer->in);
    peer->present = false;
    self->peer_count--;
}

static void release(weir_stage *stage)
{
    receiver *self = weir_stage_state(stage);
    for (peer *peer = self->peers; peer < self->peers + MOST_PEERS; peer++)
        if (peer->present)
            part_from(self, peer);
    endpoint_close(&self->endpoint);
}

static void greet(receiver *self, int connection, const char *name)
{
    peer *added = self->peers;
    while (added->present)
        added++;
    const endpoint *own = &self->endpoint;
    *added = (peer){true,
                    "",
                    {connection, .name = added->name},
                    {own->stage, "line", added->name, own->format == JSON, .limit = own->max_size}};
    snprintf(added->name, sizeof added->name, "%s", name);
    self->peer_count++;
    self->had_peer = true;
}

static weir_status emit_frame(receiver *self, inlet *in, size_t size, weir_emitter *out,
                              weir_error *error)
{
    const weir_engine *engine = weir_stage_engine(self->endpoint.stage);
    inlet_take(in, LENGTH_SIZE);
    const char *format = weir_format_of(engine, in->data, size);
    weir_item *frame =
        frame_new(&self->frames, format ? weir_format_extension(engine, format) : "bin");
    weir_status status =
        frame ? inlet_take_payload(in, size, "", frame, error) : weir_no_memory(error);
    return frame_emit(&self->frames, out, frame, status, error);
}

/* A length that is too large may be no length at all, so the connection ends there. */
static weir_status emit_frames(receiver *self, peer *peer, weir_emitter *out, weir_error *error)
{
    inlet *in = &peer->in;
    self->frames.path = peer->name;
    size_t size = 0;
    while (in->size >= LENGTH_SIZE) {
        const uint8_t *length = (const uint8_t *)in->data;
        size = (size_t)length[0] << 24 | length[1] << 16 | length[2] << 8 | length[3];
        if (size > self->endpoint.max_size || size > in->size - LENGTH_SIZE)
            break;
        weir_status status = emit_frame(self, in, size, out, error);
        if (status != WEIR_OK)
            return status;
    }
    if (size > self->endpoint.max_size)
        weir_fail(error, WEIR_FAILED,
                  "%zu bytes are more than max_size, so the connection is closed", size);
    else if (in->ended && in->size)
        weir_fail(error, WEIR_FAILED, "the connection ended within it");
    else
        return WEIR_OK;
    in->ended = true;
    return frame_emit(&self->frames, out, frame_new(&self->frames, "bin"), WEIR_FAILED, error);
}

/* The last line need not end, but one that a broken connection cut short is no line. */
static weir_status emit_lines(peer *peer, int cause, weir_emitter *out, weir_error *error)
{
    if (!cause)
        return lines_emit(&peer->lines, &peer->in, out, error);
    if (!peer->in.size && !peer->lines.too_long)
        return WEIR_OK;
    weir_fail(error, WEIR_FAILED, "the connection broke within a line: %s", strerror(cause));
    return weir_emit_failure(out, weir_item_new(weir_stage_engine(peer->lines.stage), peer->name),
                             error);
}

static weir_status receive(receiver *self, peer *peer, weir_emitter *out, weir_error *error)
{
    int cause = inlet_read(&peer->in) ? 0 : errno;
    peer->in.ended |= cause != 0;
    weir_status status = self->endpoint.format == FRAMES ? emit_frames(self, peer, out, error)
                                                         : emit_lines(peer, cause, out, error);
    if (peer->in.ended)
        part_from(self, peer);
    return status;
}

static weir_status serve(receiver *self, weir_emitter *out, weir_error *error)
{
    const endpoint *own = &self->endpoint;
    struct pollfd waits[MOST_PEERS + 2], *stop = waits + MOST_PEERS, *door = stop + 1;
    for (size_t i = 0; i < MOST_PEERS; i++)
        waits[i] =
            (struct pollfd){self->peers[i].present ? self->peers[i].in.descriptor : -1, POLLIN, 0};
    *stop = (struct pollfd){weir_stage_stop_descriptor(own->stage), POLLIN, 0};
    *door = (struct pollfd){own->listens && self->peer_count < MOST_PEERS ? own->listener : -1,
                            POLLIN, 0};
    if (poll(waits, MOST_PEERS + 2, -1) < 0 && errno != EINTR)
        return weir_fail(error, WEIR_FATAL, "cannot wait for %s: %m", own->name);
    weir_status status = stop->revents ? WEIR_END : WEIR_OK;
    char name[NAME_SIZE];
    int connection = door->revents ? endpoint_accept(own, name) : -1;
    if (connection >= 0)
        greet(self, connection, name);
    for (size_t i = 0; i < MOST_PEERS && status == WEIR_OK; i++)
        if (waits[i].revents)
            status = receive(self, &self->peers[i], out, error);
    return status;
}

static weir_status produce(weir_stage *stage, weir_emitter *out, weir_error *error)
{
    receiver *self = weir_stage_state(stage);
    endpoint *own = &self->endpoint;
    weir_status status = WEIR_OK;
    while (status == WEIR_OK && (own->reconnects || self->peer_count || !self->had_peer)) {
        int connection;
        if (own->listens || self->peer_count)
            status = serve(self, out, error);
        else if ((status = endpoint_meet(own, false, &connection, error)) == WEIR_OK)
            greet(self, connection, own->name);
    }
    return status;
}

static bool decoding(const weir_stage *stage, weir_decoding *settings)
{
    settings->shrink = true;
    settings->max_pixels = (uint64_t)weir_key_int(stage, "max_pixels");
    return weir_key_int(stage, "format") == FRAMES;
}

const weir_operator weir_socket = {
    .size = sizeof(weir_operator),
    .name = "socket",
    .help = "Take lines or images from TCP connections\n"
            "A line gives the fields that it does in lines. A frame is four bytes of length, the "
            "high one first, and then an image file. In a stage that is neither the first nor "
            "named by a from, this means socket_sink.",
    .params = WEIR_PARAMS(params),
    .ports = {.gives = WEIR_NOTHING | WEIR_IMAGE},
    .source = {.produce = produce, .decoding = decoding},
    .state_size = sizeof(receiver),
    .prepare = prepare,
    .open = open_source,
    .release = release,
    .begin = begin,
    .sink_name = "socket_sink",
};
