/* Parcels on standard input and output. */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../../../plugins/operators/common/inlet.h"
#include "../../common/support.h"
#include "parcel.h"

typedef struct __attribute__((packed)) header {
    uint32_t channel;
    uint64_t number;
    uint32_t name_size, data_size;
} header;

static inlet requests = {STDIN_FILENO, .name = "Flink's pipe"};
static FILE *results;

/* A signal at the parent's death would not do: it comes when the thread that started us ends. */
static void *end_with_reader(void *unused)
{
    (void)unused;
    while (poll(&(struct pollfd){.fd = fileno(results)}, 1, -1) < 0)
        continue;
    _exit(WEIR_FATAL);
}

weir_status parcels_open(weir_error *error)
{
    pthread_t watcher;
    results = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    if (!results || dup2(STDERR_FILENO, STDOUT_FILENO) < 0 ||
        (errno = pthread_create(&watcher, NULL, end_with_reader, NULL)))
        return weir_fail(error, WEIR_FATAL, "cannot take over standard output: %m");
    pthread_detach(watcher);
    return WEIR_OK;
}

void parcels_close(void)
{
    inlet_free(&requests);
}

static weir_status await(const weir_stage *stage, size_t size, weir_error *error)
{
    if (stage)
        TRY(inlet_need(&requests, stage, size, error));
    while (requests.size < size && !requests.ended)
        if (!inlet_read(&requests))
            return weir_fail(error, WEIR_FATAL, "cannot read %s: %m", requests.name);
    return requests.size < size ? WEIR_END : WEIR_OK;
}

static char *take_text(size_t size)
{
    char *text = memcpy(allocate(size + 1, 1), requests.data, size);
    inlet_take(&requests, size);
    return text;
}

weir_status parcel_receive(const weir_stage *stage, parcel *received, weir_error *error)
{
    header head;
    TRY(await(stage, sizeof head, error));
    memcpy(&head, requests.data, sizeof head);
    size_t name_size = be32toh(head.name_size), size = be32toh(head.data_size);
    TRY(await(stage, sizeof head + name_size + size, error));
    inlet_take(&requests, sizeof head);
    *received =
        (parcel){(int32_t)be32toh(head.channel), (int64_t)be64toh(head.number), .size = size};
    received->name = take_text(name_size);
    received->data = take_text(size);
    return WEIR_OK;
}

void parcel_send(const parcel *sent)
{
    const char *name = sent->name ? sent->name : "";
    header head = {htobe32((uint32_t)sent->channel), htobe64((uint64_t)sent->number),
                   htobe32((uint32_t)strlen(name)), htobe32((uint32_t)sent->size)};
    flockfile(results);
    fwrite(&head, sizeof head, 1, results);
    fputs(name, results);
    if (sent->size)
        fwrite(sent->data, 1, sent->size, results);
    if (ferror(results) || (sent->channel == CHANNEL_BATCH_END && fflush(results) != 0))
        _exit(WEIR_FATAL); /* nobody is left to tell */
    funlockfile(results);
}

void parcel_clear(parcel *parcel)
{
    free(parcel->name);
    free(parcel->data);
}
