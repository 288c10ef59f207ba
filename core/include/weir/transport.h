/* The ABI of transports, which carry bytes between the processes of one run: its ranks.
 *
 * Between two ranks, spans arrive in the order in which they were sent, and each is received as one
 * span of the same size. The engine calls a link's functions from one thread at a time, except for
 * `wake` and `needs_copy`. Errors are WEIR_FATAL, and after one the engine only leaves. */
#ifndef WEIR_TRANSPORT_H
#define WEIR_TRANSPORT_H

#include <weir/plugin.h>

/* Each transport defines these for itself. */
typedef struct weir_link weir_link;         /* this process's way to all the others */
typedef struct weir_delivery weir_delivery; /* spans that are on their way */

/* The most bytes that `listen` has to be able to announce. Other spans may have any size. */
#define WEIR_LARGEST_ANNOUNCED ((size_t)1 << 30)

/* Bytes that stay valid until their delivery is over. There is at least one. */
typedef struct weir_span {
    void *memory; /* an address on the host; or else what the driver's `native` gives */
    size_t offset, bytes;
    void *context;      /* NULL on the host; or else the device's, likewise native */
    size_t reserved[4]; /* zero */
} weir_span;

typedef struct weir_transport {
    size_t size;
    const char *name;

    /* Every rank calls it. `seat` comes zeroed, with its size set. */
    weir_status (*join)(weir_link **link, weir_seat *seat, weir_error *error);
    /* Unless it leaves `in_order`, it must not wait for the others, and should see that they end.
     */
    void (*leave)(weir_link *link, bool in_order);

    /* These two only begin a delivery. */
    weir_status (*send)(weir_link *link, uint32_t to, const weir_span *spans, size_t count,
                        weir_delivery **delivery, weir_error *error);
    weir_status (*receive)(weir_link *link, uint32_t from, const weir_span *spans, size_t count,
                           weir_delivery **delivery, weir_error *error);
    /* WEIR_TIMEOUT while it is under way. With any other result it is freed. */
    weir_status (*test)(weir_link *link, weir_delivery *delivery, weir_error *error);
    /* Announces the next span that some rank has sent and no `receive` has claimed, or gives
     * WEIR_TIMEOUT. */
    weir_status (*listen)(weir_link *link, uint32_t *from, size_t *bytes, weir_error *error);

    /* Sleeps until `test` or `listen` may have news, or `wake` has been called since the last. */
    void (*wait)(weir_link *link);
    void (*wake)(weir_link *link); /* from any thread */

    /* Optional, and also called with no link: whether spans may lie on that driver's devices. */
    bool (*reaches)(const char *driver);
    /* Optional, from any thread: whether a span on the host must be copied into ordinary memory
     * before it is sent. The engine's workers do that side by side. */
    bool (*needs_copy)(const weir_link *link, uint32_t to, const weir_span *span);
} weir_transport;

#endif
