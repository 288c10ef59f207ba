/* The sink for lines or images that go over TCP. It waits for a slow or absent peer, which holds
 * the whole pipeline back. */
#include <errno.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../common/record.h"
#include "endpoint.h"

enum {
    /* Milliseconds. */
    PATIENCE = 5000, /* for a peer that takes nothing while the run is stopping */
    GLANCE = 10,
    SILENCE = 1000,  /* after which a peer that has everything is not expected to answer */
    FAREWELL = 60000 /* for one that has everything, and goes on answering */
};

static const weir_param params[] = {
    ENDPOINT_PARAMS("connect"),
    {"field", WEIR_TEXT, "The text of a line; without it, a line is as in a txt report",
     .fallback = "text"},
    {"image", WEIR_TEXT, "The format of a frame; otherwise the input's, or png", .fallback = NULL},
    {"quality", WEIR_INT, "Of JPEG and WebP", .fallback = "90", .min = 1, .max = 100},
    {0},
};

typedef struct sender {
    endpoint endpoint;
    const char *image;
    bool connected;
    int connection;
    bool only_listens; /* the peer has closed its own direction, and still takes what comes */
} sender;

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    sender *self = weir_stage_state(stage);
    endpoint_init(&self->endpoint, stage);
    const char *image = weir_key_text(stage, "image");
    if (image && !(self->image = weir_format_named(weir_stage_engine(stage), image)))
        return weir_key_error(stage, "image", error, "has no codec for the format \"%s\"", image);
    if (!weir_stage_set_payload(stage, self->endpoint.format == FRAMES ? WEIR_IMAGE : WEIR_NOTHING))
        return weir_key_error(stage, "format", error, "sends frames, but gets no images");
    return WEIR_OK;
}

static weir_status begin(weir_stage *stage, weir_error *error)
{
    sender *self = weir_stage_state(stage);
    return weir_stage_request(stage)->dry_run ? WEIR_OK : endpoint_listen(&self->endpoint, error);
}

/* Throws away what the peer has said. True if it has closed its direction. */
static bool has_hung_up(const sender *self)
{
    char unwanted[4096];
    ssize_t count = 1;
    for (int turns = 0; turns < 64 && count > 0; turns++)
        count = recv(self->connection, unwanted, sizeof unwanted, 0);
    return count == 0 || (count < 0 && errno != EAGAIN);
}

/* With something unread, closing would reset the connection, and lose what is still on its way. */
static void disconnect(sender *self)
{
    if (self->connected) {
        has_hung_up(self);
        close(self->connection);
    }
    self->connected = self->only_listens = false;
}

static void release(weir_stage *stage)
{
    sender *self = weir_stage_state(stage);
    disconnect(self);
    endpoint_close(&self->endpoint);
}

static bool send_all(const sender *self, const char *data, size_t size, int flags)
{
    while (size) {
        ssize_t count = send(self->connection, data, size, flags | MSG_NOSIGNAL);
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return false;
        if (count > 0) {
            data += count;
            size -= (size_t)count;
        } else if (!poll(&(struct pollfd){self->connection, POLLOUT, 0}, 1, PATIENCE) &&
                   weir_stage_stopping(self->endpoint.stage)) {
            errno = ETIMEDOUT;
            return false;
        }
    }
    return true;
}

/* Sending to a peer that has gone succeeds once. Only its answer shows whether it is there. */
static bool is_acknowledged(const sender *self)
{
    int unacknowledged = 1;
    errno = EPIPE;
    for (int waited = 0; unacknowledged && waited < PATIENCE; waited++)
        if (poll(&(struct pollfd){self->connection, 0, 0}, 1, 1) > 0 ||
            ioctl(self->connection, SIOCOUTQ, &unacknowledged) != 0)
            return false;
    return true;
}

static bool try_sending(sender *self, const char *data, size_t size)
{
    bool in_doubt = has_hung_up(self) && !self->only_listens;
    char length[LENGTH_SIZE];
    for (int i = 0; i < LENGTH_SIZE; i++)
        length[i] = (char)(size >> 8 * (LENGTH_SIZE - 1 - i));
    if ((self->endpoint.format == FRAMES && !send_all(self, length, LENGTH_SIZE, MSG_MORE)) ||
        !send_all(self, data, size, 0))
        return false;
    return !in_doubt || (self->only_listens = is_acknowledged(self));
}

/* What a connection broke in is sent again, whole, on the next. */
static weir_status deliver(sender *self, const char *data, size_t size, weir_error *error)
{
    endpoint *own = &self->endpoint;
    if (size > own->max_size + (own->format != FRAMES))
        return weir_fail(error, WEIR_FAILED, "its %zu bytes are more than max_size", size);
    for (bool last = false; !last;) {
        last = weir_stage_stopping(own->stage) && !self->connected;
        weir_status status =
            self->connected ? WEIR_OK : endpoint_meet(own, true, &self->connection, error);
        if (status == WEIR_END)
            break;
        if (status != WEIR_OK)
            return status;
        self->connected = true;
        if (try_sending(self, data, size))
            return WEIR_OK;
        if (!own->reconnects || (errno == ETIMEDOUT && weir_stage_stopping(own->stage)))
            return weir_fail(error, WEIR_FATAL, "cannot send to %s: %m", own->name);
        weir_stage_warn(own->stage, "has lost its peer at %s (%m), and waits for another",
                        own->name);
        disconnect(self);
    }
    return weir_fail(error, WEIR_FATAL, "nobody at %s takes the last items", own->name);
}

static bool write_line(const weir_stage *stage, const weir_item *item, FILE *file)
{
    const sender *self = weir_stage_state(stage);
    const char *text =
        weir_as_text(weir_value_at(weir_item_fields(item), weir_key_text(stage, "field")));
    if (self->endpoint.format == LINES && text) {
        for (; *text; text++) /* one item is one line */
            fputc(*text == '\n' || *text == '\r' ? ' ' : *text, file);
        return fputc('\n', file) != EOF;
    }
    weir_value *record = record_of(item);
    bool written = record && (self->endpoint.format == JSON ? record_write_json
                                                            : record_write_text)(record, file);
    weir_value_free(record);
    return written;
}

static weir_status commit(weir_stage *stage, const weir_item *item, void *draft, weir_error *error)
{
    (void)draft;
    sender *self = weir_stage_state(stage);
    if (self->endpoint.format == FRAMES)
        return deliver(self, weir_item_data(item), weir_item_shape(item)->length, error);
    char *line = NULL;
    size_t size;
    FILE *file = open_memstream(&line, &size);
    bool made = file && write_line(stage, item, file);
    made = file && fclose(file) == 0 && made;
    weir_status status = made ? deliver(self, line, size, error) : weir_no_memory(error);
    free(line);
    return status;
}

static bool is_reset(const sender *self)
{
    struct tcp_info info = {0};
    getsockopt(self->connection, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    return info.tcpi_state == TCP_CLOSE;
}

/* Not counting the end of the stream, which takes one. */
static int bytes_on_the_way(const sender *self)
{
    int count = 0;
    ioctl(self->connection, SIOCOUTQ, &count);
    return count - (count > 0);
}

/* Any answer to a closed socket resets the connection, so this stays open until the peer is done.
 */
static weir_status see_off(sender *self, weir_error *error)
{
    shutdown(self->connection, SHUT_WR);
    int left = bytes_on_the_way(self), stalled = 0, silent = 0;
    while (left || (silent < SILENCE && stalled < FAREWELL)) {
        struct pollfd peer = {self->connection, POLLIN, 0};
        silent = poll(&peer, 1, 0) > 0 ? 0 : silent + GLANCE;
        int before = left;
        bool hung_up = has_hung_up(self);
        left = bytes_on_the_way(self);
        stalled = left < before ? 0 : MIN(stalled + GLANCE, FAREWELL);
        if ((hung_up && (!left || is_reset(self))) ||
            (stalled >= PATIENCE && weir_stage_stopping(self->endpoint.stage)))
            break;
        silent = left ? 0 : silent;
        poll(NULL, 0, GLANCE);
    }
    return !left ? WEIR_OK
                 : weir_fail(error, WEIR_FATAL, "the peer at %s has not taken the last %d bytes",
                             self->endpoint.name, left);
}

static weir_status mark(weir_stage *stage, const weir_marker *marker, weir_error *error)
{
    sender *self = weir_stage_state(stage);
    return marker->kind == WEIR_STREAM_END && self->connected ? see_off(self, error) : WEIR_OK;
}

static weir_status encoding(const weir_stage *stage, const weir_item *item, weir_encoding *settings,
                            weir_error *error)
{
    (void)error;
    const sender *self = weir_stage_state(stage);
    const char *own = item ? weir_item_attachment(item, WEIR_FORMAT, NULL) : NULL;
    settings->format = self->image ? self->image : own ? own : "png";
    settings->quality = (int)weir_key_int(stage, "quality");
    settings->subsampling = 420;
    memset(settings->background, UINT8_MAX, sizeof settings->background);
    return WEIR_OK;
}

const weir_operator weir_socket_sink = {
    .size = sizeof(weir_operator),
    .name = "socket_sink",
    .help = "Send lines or images over a TCP connection\n"
            "Below other stages, socket means this. It has one peer at a time. What the connection "
            "broke in is sent again; what the peer had yet to read by then is lost.",
    .params = WEIR_PARAMS(params),
    .ports = {.takes = {WEIR_ANY}},
    .sink = {.commit = commit, .encoding = encoding, .mark = mark},
    .state_size = sizeof(sender),
    .prepare = prepare,
    .release = release,
    .begin = begin,
};
