/* The transport over MPI. */
#ifndef MPI_LINK_H
#define MPI_LINK_H

#include <mpi.h>
#include <stdatomic.h>

#include <weir/transport.h>

/* A futex. */
typedef atomic_uint bell;

/* The CUDA context of the latest span that had one, and the driver's functions for it. */
typedef struct card {
    void *context;
    int (*push)(void *context);
    int (*pop)(void **context);
} card;

struct weir_link {
    MPI_Comm world, host; /* all the ranks, and those that share this one's memory */
    uint32_t rank;
    bool owns_mpi; /* the program had not started it */
    card card;

    MPI_Win window; /* that holds the host's bells, or MPI_WIN_NULL */
    bell **bells;   /* for each rank; NULL for one that cannot be rung from here */
    bell lone_bell; /* this rank's, if there is no window */
    bool all_ring;
    size_t unrung_deliveries; /* under way, with ranks that cannot ring */
    double last_news;         /* seconds, by MPI_Wtime */
};

/* link.c. Turns what MPI returned into a status. */
weir_status checked(int code, weir_error *error);

/* bells.c */
/* `neighbours` has the rank of each one on this host. False when out of memory. */
bool bells_hang(weir_link *link, const weir_seat *seat, const uint32_t *neighbours);
void ring(const weir_link *link, uint32_t rank);
void link_wait(weir_link *link);
void link_wake(weir_link *link);

/* delivery.c */
weir_status link_send(weir_link *link, uint32_t to, const weir_span *spans, size_t count,
                      weir_delivery **delivery, weir_error *error);
weir_status link_receive(weir_link *link, uint32_t from, const weir_span *spans, size_t count,
                         weir_delivery **delivery, weir_error *error);
weir_status link_test(weir_link *link, weir_delivery *delivery, weir_error *error);
weir_status link_listen(weir_link *link, uint32_t *from, size_t *bytes, weir_error *error);
bool link_needs_copy(const weir_link *link, uint32_t peer, const weir_span *span);

/* cuda.c */
bool link_reaches(const char *driver);
weir_status card_adopt(card *card, void *context, weir_error *error);
/* Around any call of MPI that may move data. */
void card_enter(const card *card);
void card_leave(const card *card);

#endif
