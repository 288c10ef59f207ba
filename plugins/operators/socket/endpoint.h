/* One end of a TCP connection, as a stage's keys describe it. */
#ifndef SOCKET_ENDPOINT_H
#define SOCKET_ENDPOINT_H

#include <weir/operator.h>

typedef enum format {
    LINES,
    JSON,
    FRAMES
} format;

enum {
    LENGTH_SIZE = 4, /* bytes before a frame, the high one first */
    NAME_SIZE = 300
};

/* clang-format off */
#define ENDPOINT_PARAMS(usual_mode) \
    {"port", WEIR_INT, "The TCP port", .min = 1, .max = 65535, .required = true, \
     .incidental = true}, \
    {"host", WEIR_TEXT, "The address; 0.0.0.0 listens to other machines too", \
     .fallback = "127.0.0.1", .incidental = true}, \
    {"mode", WEIR_CHOICE, "Wait for the peer to connect, or connect to it", \
     .choices = "listen,connect", .fallback = (usual_mode), .incidental = true}, \
    {"format", WEIR_CHOICE, "Lines of text, lines of JSON, or image files each after its length", \
     .choices = "lines,json,frames"}, \
    {"reconnect", WEIR_BOOL, "Go on when the peer has gone, and wait for one that is not there", \
     .fallback = "yes", .incidental = true}, \
    {"max_size", WEIR_SIZE, "A longer line or frame fails; otherwise 1M, or 64M for a frame", \
     .min = 1, .max = 0x1p30, .incidental = true}
/* clang-format on */

/* Starts zeroed. Its descriptors never block. */
typedef struct endpoint {
    const weir_stage *stage;
    char name[NAME_SIZE]; /* HOST:PORT */
    format format;
    size_t max_size;
    bool listens, reconnects;

    bool is_listening;
    int listener;
    int pause; /* milliseconds before the next attempt to connect */
    bool warned;
} endpoint;

void endpoint_init(endpoint *self, const weir_stage *stage);
/* Does nothing unless it `listens`. */
weir_status endpoint_listen(endpoint *self, weir_error *error);
/* One that is waiting, with its name in NAME_SIZE bytes; or -1. */
int endpoint_accept(const endpoint *self, char *peer);
/* Tries until it has a connection, if it `reconnects`. WEIR_END once the run is stopping, after one
 * last attempt if it is `eager`. */
weir_status endpoint_meet(endpoint *self, bool eager, int *connection, weir_error *error);
void endpoint_close(endpoint *self);

#endif
