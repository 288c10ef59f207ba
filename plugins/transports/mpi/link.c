/* Starting MPI, finding out who shares the host, and ending it. */
#include <sched.h>
#include <stdlib.h>

#include "link.h"

weir_status checked(int code, weir_error *error)
{
    char words[MPI_MAX_ERROR_STRING] = "";
    if (code == MPI_SUCCESS)
        return WEIR_OK;
    MPI_Error_string(code, words, &(int){0});
    return weir_fail(error, WEIR_FATAL, "MPI has failed: %s", words);
}

static weir_status start_mpi(weir_link *link, weir_error *error)
{
    int started, ended, level;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (ended)
        return weir_fail(error, WEIR_FATAL, "MPI has ended, and cannot start again in one process");
    link->owns_mpi = !started;
    int code = started ? MPI_Query_thread(&level)
                       : MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
    if (code == MPI_SUCCESS && level < MPI_THREAD_SERIALIZED)
        return weir_fail(error, WEIR_FATAL, "MPI was built or started without threads");
    code = code ? code : MPI_Comm_dup(MPI_COMM_WORLD, &link->world);
    code = code ? code : MPI_Comm_set_errhandler(link->world, MPI_ERRORS_RETURN);
    code = code ? code
                : MPI_Comm_split_type(link->world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                                      &link->host);
    return checked(code, error);
}

static void find_place(MPI_Comm among, uint32_t *rank, uint32_t *ranks)
{
    int own, all;
    MPI_Comm_rank(among, &own);
    MPI_Comm_size(among, &all);
    *rank = (uint32_t)own;
    *ranks = (uint32_t)all;
}

static weir_status meet_neighbours(weir_link *link, weir_seat *seat, uint32_t *ranks,
                                   cpu_set_t *cores, weir_error *error)
{
    cpu_set_t own, common;
    if (sched_getaffinity(0, sizeof own, &own) != 0)
        CPU_ZERO(&own);
    int code = MPI_Allgather(&seat->rank, 1, MPI_UINT32_T, ranks, 1, MPI_UINT32_T, link->host);
    code = code
               ? code
               : MPI_Allgather(&own, sizeof own, MPI_BYTE, cores, sizeof own, MPI_BYTE, link->host);
    if (code != MPI_SUCCESS)
        return checked(code, error);
    for (uint32_t i = 0; i < seat->ranks_on_host; i++) {
        CPU_AND(&common, &own, &cores[i]);
        seat->core_sharers += i == seat->rank_on_host || CPU_COUNT(&common);
    }
    return bells_hang(link, seat, ranks) ? WEIR_OK : weir_no_memory(error);
}

static weir_status join(weir_link **joined, weir_seat *seat, weir_error *error)
{
    weir_link *link = *joined = calloc(1, sizeof *link);
    if (!link)
        return weir_no_memory(error);
    if (start_mpi(link, error) != WEIR_OK)
        return WEIR_FATAL;
    find_place(link->world, &seat->rank, &seat->ranks);
    find_place(link->host, &seat->rank_on_host, &seat->ranks_on_host);
    link->rank = seat->rank;
    uint32_t *ranks = calloc(seat->ranks_on_host, sizeof *ranks);
    cpu_set_t *cores = calloc(seat->ranks_on_host, sizeof *cores);
    weir_status status =
        ranks && cores ? meet_neighbours(link, seat, ranks, cores, error) : weir_no_memory(error);
    free(cores);
    free(ranks);
    return status;
}

/* Not before the exit, so that the program can still say what went wrong. */
static void end_all_ranks(int status, void *unused)
{
    (void)unused;
    MPI_Abort(MPI_COMM_WORLD, status ? status : WEIR_FATAL);
}

static void leave(weir_link *link, bool in_order)
{
    if (in_order) {
        if (link->window != MPI_WIN_NULL)
            MPI_Win_free(&link->window);
        MPI_Comm_free(&link->host);
        MPI_Comm_free(&link->world);
    }
    if (link->owns_mpi && in_order)
        MPI_Finalize();
    else if (link->owns_mpi)
        on_exit(end_all_ranks, NULL);
    free(link->bells);
    free(link);
}

static const weir_transport mpi = {
    .size = sizeof(weir_transport),
    .name = "mpi",
    .join = join,
    .leave = leave,
    .send = link_send,
    .receive = link_receive,
    .test = link_test,
    .listen = link_listen,
    .wait = link_wait,
    .wake = link_wake,
    .reaches = link_reaches,
    .needs_copy = link_needs_copy,
};

WEIR_PLUGIN(.transports = WEIR_TRANSPORTS(&mpi));
