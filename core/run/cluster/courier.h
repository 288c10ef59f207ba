/* The one thread that uses the transport, so that messages move while the workers compute. */
#ifndef RUN_CLUSTER_COURIER_H
#define RUN_CLUSTER_COURIER_H

#include "run/cluster/message.h"

typedef struct message_list {
    message *first, *last;
} message_list;

typedef struct courier {
    const weir_transport *transport;
    weir_link *link;

    /* These are called on its thread. The first gives a message its `body`, and the second takes it
     * over; from one rank they come in order. After the third, nothing moves any more. */
    void *user;
    weir_status (*make_room)(void *user, message *message, weir_error *error);
    void (*deliver)(void *user, message *message);
    void (*on_failure)(void *user, const weir_error *error);

    /* For its thread alone. */
    pthread_t thread;
    message_list sending, receiving;
    message *heading; /* whose head is arriving */

    pthread_mutex_t lock; /* is never held while another is taken */
    pthread_cond_t sent;
    message_list posted;
    size_t unsent;
    bool dismissed, lost_one, failed;
} courier;

/* With the members above `thread` set, and the rest zeroed. */
weir_status courier_start(courier *courier, weir_error *error);
/* Takes over the message, and does not wait. Treats NULL as out of memory. */
void courier_post(courier *courier, message *message);
/* Waits until all that was posted has gone. */
void courier_flush(courier *courier);
/* Lets it finish what it has begun. False if it has failed. */
bool courier_dismiss(courier *courier);

#endif
