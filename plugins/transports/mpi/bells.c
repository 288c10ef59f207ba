/* Waiting without spinning, which no blocking call of MPI does.
 *
 * The ranks of a host each have a bell in shared memory, and ring it when they have done something
 * for its owner. News from other hosts has to be looked for: soon after the last, and ever more
 * seldom while there is none. */
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "link.h"

enum {
    QUIET,
    RUNG,
    SLEPT_ON
};

enum {
    BELL_ROOM = 128 /* bytes, so that no two share a line of the cache */
};

/* A pause is a third of the time since the last news, within these seconds. */
typedef struct patience {
    double least, most;
} patience;

static const patience mid_delivery = {50e-6, 250e-6}; /* MPI moves data only while it is called */
static const patience between_hosts = {100e-6, 10e-3};
static const patience on_one_host = {5e-3, 0.1}; /* for a ring that came before its message */

bool bells_hang(weir_link *link, const weir_seat *seat, const uint32_t *neighbours)
{
    if (!(link->bells = calloc(seat->ranks, sizeof *link->bells)))
        return false;
    bell *own;
    link->bells[link->rank] = &link->lone_bell;
    if (MPI_Win_allocate_shared(BELL_ROOM, 1, MPI_INFO_NULL, link->host, &own, &link->window) !=
        MPI_SUCCESS) {
        link->window = MPI_WIN_NULL;
        return true;
    }
    *own = RUNG;
    for (uint32_t i = 0; i < seat->ranks_on_host; i++)
        MPI_Win_shared_query(link->window, (int)i, &(MPI_Aint){0}, &(int){0},
                             &link->bells[neighbours[i]]);
    link->all_ring = seat->ranks_on_host == seat->ranks;
    return true;
}

void ring(const weir_link *link, uint32_t rank)
{
    bell *rung = link->bells[rank];
    if (rung && atomic_exchange(rung, RUNG) == SLEPT_ON)
        syscall(SYS_futex, rung, FUTEX_WAKE, 1, NULL, NULL, 0);
}

void link_wake(weir_link *link)
{
    ring(link, link->rank);
}

void link_wait(weir_link *link)
{
    const patience *limits = link->unrung_deliveries ? &mid_delivery
                             : link->all_ring        ? &on_one_host
                                                     : &between_hosts;
    double pause = (MPI_Wtime() - link->last_news) / 3;
    pause = pause < limits->least ? limits->least : pause > limits->most ? limits->most : pause;
    bell *own = link->bells[link->rank];
    if (atomic_compare_exchange_strong(own, &(unsigned){QUIET}, SLEPT_ON))
        syscall(SYS_futex, own, FUTEX_WAIT, SLEPT_ON,
                &(struct timespec){.tv_nsec = (long)(pause * 1e9)}, NULL, 0);
    *own = QUIET;
}
