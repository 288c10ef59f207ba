/* Spans as MPI's messages, which have one tag and so keep their order. */
#include <errno.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "link.h"

/* MPI counts in an int, so a longer span goes as several messages. */
#define LARGEST_MESSAGE WEIR_LARGEST_ANNOUNCED

enum {
    TAG = 0,
    SMALL_MESSAGE = 1024, /* bytes, which MPI copies by itself */
    LOOKS = 2,            /* a call of MPI looks first, and only then makes progress */
};

struct weir_delivery {
    uint32_t peer;
    int count;
    MPI_Request requests[];
};

/* A rank on the same host reads a message out of this process, which the kernel refuses for memory
 * that a GPU's driver has mapped. MPI would get round that, but complain each time. */
bool link_needs_copy(const weir_link *link, uint32_t peer, const weir_span *span)
{
    struct iovec to = {&(char){0}, 1}, from = {(char *)span->memory + span->offset, 1};
    return link->bells[peer] && span->bytes > SMALL_MESSAGE &&
           process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno == EFAULT;
}

static weir_status begin_span(weir_link *link, weir_delivery *delivery, const weir_span *span,
                              bool sends, weir_error *error)
{
    weir_status status = span->context ? card_adopt(&link->card, span->context, error) : WEIR_OK;
    card_enter(&link->card);
    for (size_t done = 0; done < span->bytes && status == WEIR_OK; done += LARGEST_MESSAGE) {
        char *start = (char *)span->memory + span->offset + done;
        size_t left = span->bytes - done;
        int bytes = (int)(left < LARGEST_MESSAGE ? left : LARGEST_MESSAGE);
        int peer = (int)delivery->peer;
        MPI_Request *request = &delivery->requests[delivery->count++];
        status = checked(sends ? MPI_Isend(start, bytes, MPI_BYTE, peer, TAG, link->world, request)
                               : MPI_Irecv(start, bytes, MPI_BYTE, peer, TAG, link->world, request),
                         error);
    }
    card_leave(&link->card);
    return status;
}

static weir_status begin(weir_link *link, uint32_t peer, const weir_span *spans, size_t count,
                         bool sends, weir_delivery **begun, weir_error *error)
{
    size_t messages = 0;
    for (size_t i = 0; i < count; i++)
        messages += (spans[i].bytes + LARGEST_MESSAGE - 1) / LARGEST_MESSAGE;
    weir_delivery *delivery = calloc(1, sizeof *delivery + messages * sizeof(MPI_Request));
    if (!delivery)
        return weir_no_memory(error);
    delivery->peer = peer;
    for (size_t i = 0; i < count; i++) {
        if (begin_span(link, delivery, &spans[i], sends, error) != WEIR_OK) {
            free(delivery);
            return WEIR_FATAL;
        }
    }
    link->unrung_deliveries += !link->bells[peer];
    link->last_news = MPI_Wtime();
    *begun = delivery;
    return WEIR_OK;
}

weir_status link_send(weir_link *link, uint32_t to, const weir_span *spans, size_t count,
                      weir_delivery **delivery, weir_error *error)
{
    return begin(link, to, spans, count, true, delivery, error);
}

weir_status link_receive(weir_link *link, uint32_t from, const weir_span *spans, size_t count,
                         weir_delivery **delivery, weir_error *error)
{
    return begin(link, from, spans, count, false, delivery, error);
}

/* Whatever MPI has done meanwhile, it may now be the peer's turn. */
weir_status link_test(weir_link *link, weir_delivery *delivery, weir_error *error)
{
    int over = false, code = MPI_SUCCESS;
    card_enter(&link->card);
    for (int look = 0; look < LOOKS && !over && code == MPI_SUCCESS; look++)
        code = MPI_Testall(delivery->count, delivery->requests, &over, MPI_STATUSES_IGNORE);
    card_leave(&link->card);
    ring(link, delivery->peer);
    if (code == MPI_SUCCESS && !over)
        return WEIR_TIMEOUT;
    link->unrung_deliveries -= !link->bells[delivery->peer];
    link->last_news = MPI_Wtime();
    free(delivery);
    return checked(code, error);
}

weir_status link_listen(weir_link *link, uint32_t *from, size_t *bytes, weir_error *error)
{
    MPI_Status announced;
    int found = false, count, code = MPI_SUCCESS;
    card_enter(&link->card);
    for (int look = 0; look < LOOKS && !found && code == MPI_SUCCESS; look++)
        code = MPI_Iprobe(MPI_ANY_SOURCE, TAG, link->world, &found, &announced);
    card_leave(&link->card);
    if (code != MPI_SUCCESS || !found)
        return code == MPI_SUCCESS ? WEIR_TIMEOUT : checked(code, error);
    MPI_Get_count(&announced, MPI_BYTE, &count);
    *from = (uint32_t)announced.MPI_SOURCE;
    *bytes = (size_t)count;
    return WEIR_OK;
}
