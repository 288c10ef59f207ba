/* One end of a TCP connection. */
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "endpoint.h"

/* Milliseconds. */
enum {
    FIRST_PAUSE = 50,
    LONGEST_PAUSE = 2000,
    CONNECT_TIMEOUT = 5000
};

void endpoint_init(endpoint *self, const weir_stage *stage)
{
    self->stage = stage;
    self->format = (format)weir_key_int(stage, "format");
    self->max_size = (size_t)weir_key_int(stage, "max_size");
    if (!self->max_size)
        self->max_size = self->format == FRAMES ? 64 << 20 : 1 << 20;
    self->listens = weir_key_int(stage, "mode") == 0;
    self->reconnects = weir_key_bool(stage, "reconnect");
    snprintf(self->name, sizeof self->name, "%.255s:%d", weir_key_text(stage, "host"),
             (int)weir_key_int(stage, "port"));
}

static void set_option(int socket, int level, int name, int value)
{
    setsockopt(socket, level, name, &value, sizeof value);
}

/* A peer that vanishes without a word is noticed within two minutes. */
static int tune(int connection)
{
    set_option(connection, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(connection, IPPROTO_TCP, TCP_KEEPIDLE, 60);
    set_option(connection, IPPROTO_TCP, TCP_KEEPINTVL, 10);
    set_option(connection, IPPROTO_TCP, TCP_KEEPCNT, 5);
    set_option(connection, IPPROTO_TCP, TCP_NODELAY, 1);
    return connection;
}

static bool listen_on(int socket, const struct addrinfo *address, int stop)
{
    (void)stop;
    set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
    return bind(socket, address->ai_addr, address->ai_addrlen) == 0 &&
           listen(socket, SOMAXCONN) == 0;
}

/* With nobody listening on a high port, a socket can be given that very port, and reach itself. */
static bool has_met_itself(int socket)
{
    struct sockaddr_storage own = {0}, peer = {0};
    return getsockname(socket, (struct sockaddr *)&own, &(socklen_t){sizeof own}) == 0 &&
           getpeername(socket, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
           memcmp(&own, &peer, sizeof(struct sockaddr_in6)) == 0;
}

static bool connect_to(int socket, const struct addrinfo *address, int stop)
{
    if (connect(socket, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS)
        return false;
    struct pollfd waits[] = {{socket, POLLOUT, 0}, {stop, POLLIN, 0}};
    int cause = ETIMEDOUT;
    if (poll(waits, 2, CONNECT_TIMEOUT) > 0 && waits[0].revents)
        getsockopt(socket, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
    errno = !cause && has_met_itself(socket) ? ECONNREFUSED : cause;
    return !errno;
}

/* A socket for the first of the host's addresses that `use` succeeds with, or else -1. */
static int open_socket(const endpoint *self, bool (*use)(int, const struct addrinfo *, int),
                       int stop, weir_error *error)
{
    const char *doing = self->listens ? "listen on" : "connect to";
    struct addrinfo *addresses;
    int code = getaddrinfo(weir_key_text(self->stage, "host"), strrchr(self->name, ':') + 1,
                           &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (code) {
        weir_fail(error, WEIR_FATAL, "cannot %s %s: %s", doing, self->name, gai_strerror(code));
        return -1;
    }
    int opened = -1;
    for (const struct addrinfo *at = addresses; at && opened < 0; at = at->ai_next) {
        opened = socket(at->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (opened >= 0 && use(opened, at, stop))
            break;
        weir_fail(error, WEIR_FATAL, "cannot %s %s: %m", doing, self->name);
        if (opened >= 0)
            close(opened);
        opened = -1;
    }
    freeaddrinfo(addresses);
    return opened;
}

weir_status endpoint_listen(endpoint *self, weir_error *error)
{
    if (!self->listens)
        return WEIR_OK;
    self->listener = open_socket(self, listen_on, -1, error);
    self->is_listening = self->listener >= 0;
    return self->is_listening ? WEIR_OK : WEIR_FATAL;
}

int endpoint_accept(const endpoint *self, char *peer)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    int connection =
        accept4(self->listener, (struct sockaddr *)&address, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (connection < 0) {
        if (errno != EAGAIN) /* out of descriptors, say; the listener then stays ready */
            poll(NULL, 0, FIRST_PAUSE);
        return -1;
    }
    char host[64] = "", port[8] = "";
    getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(peer, NAME_SIZE, "%s:%s", host, port);
    return tune(connection);
}

static weir_status await_peer(const endpoint *self, int *connection)
{
    char peer[NAME_SIZE];
    while ((*connection = endpoint_accept(self, peer)) < 0) {
        struct pollfd waits[] = {{self->listener, POLLIN, 0},
                                 {weir_stage_stop_descriptor(self->stage), POLLIN, 0}};
        if (poll(waits, 2, -1) > 0 && waits[1].revents)
            return WEIR_END;
    }
    return WEIR_OK;
}

weir_status endpoint_meet(endpoint *self, bool eager, int *connection, weir_error *error)
{
    if (self->listens)
        return await_peer(self, connection);
    int stop = weir_stage_stop_descriptor(self->stage);
    for (;; self->pause = MIN(2 * self->pause + FIRST_PAUSE, LONGEST_PAUSE)) {
        bool stopping = poll(&(struct pollfd){stop, POLLIN, 0}, 1, self->pause) > 0;
        if (stopping && !eager)
            return WEIR_END;
        if ((*connection = open_socket(self, connect_to, eager ? -1 : stop, error)) >= 0)
            break;
        if (stopping)
            return WEIR_END;
        if (!self->reconnects)
            return WEIR_FATAL;
        if (!self->warned)
            weir_stage_warn(self->stage, "%s; it keeps trying", error->message);
        self->warned = true;
    }
    tune(*connection);
    self->pause = FIRST_PAUSE; /* for a peer that hangs up at once */
    self->warned = false;
    return WEIR_OK;
}

void endpoint_close(endpoint *self)
{
    if (self->is_listening)
        close(self->listener);
}
