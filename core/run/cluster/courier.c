/* Moving messages. A head is announced, and tells what spans follow it. */
#include <errno.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/machine.h"
#include "run/cluster/courier.h"

static void list_add(message_list *list, message *added)
{
    added->next = NULL;
    *(list->first ? &list->last->next : &list->first) = added;
    list->last = added;
}

static message *list_take(message_list *list)
{
    message *taken = list->first;
    list->first = taken ? taken->next : NULL;
    return taken;
}

static void list_clear(message_list *list)
{
    while (list->first)
        message_free(list_take(list));
}

static weir_status begin_sending(courier *self, message *message, weir_error *error)
{
    message_seal(message);
    if (message->head.failed)
        return weir_no_memory(error);
    if (message->head.length > WEIR_LARGEST_ANNOUNCED)
        return weir_fail(error, WEIR_FATAL,
                         "a batch has over 1 GiB of fields and metadata; lower --batch");
    weir_span *spans = message_spans(message, error);
    weir_status status =
        spans ? self->transport->send(self->link, message->rank, spans, 1 + message->extent_count,
                                      &message->delivery, error)
              : WEIR_FATAL;
    free(spans);
    return status;
}

/* Leaves its delivery NULL once that is over. */
static weir_status follow(courier *self, message *message, weir_error *error)
{
    weir_status status =
        message->delivery ? self->transport->test(self->link, message->delivery, error) : WEIR_OK;
    if (status == WEIR_TIMEOUT)
        return WEIR_OK;
    message->delivery = NULL;
    return status;
}

static weir_status send_some(courier *self, weir_error *error)
{
    pthread_mutex_lock(&self->lock);
    message_list fresh = self->posted, earlier = self->sending;
    weir_status status = self->lost_one ? weir_no_memory(error) : WEIR_OK;
    self->posted = self->sending = (message_list){0};
    pthread_mutex_unlock(&self->lock);
    for (message *next; (next = list_take(&fresh)); list_add(&earlier, next))
        status = status == WEIR_OK ? begin_sending(self, next, error) : status;
    for (message *next; (next = list_take(&earlier));) {
        status = status == WEIR_OK ? follow(self, next, error) : status;
        if (next->delivery) {
            list_add(&self->sending, next);
            continue;
        }
        message_free(next);
        pthread_mutex_lock(&self->lock);
        if (--self->unsent == 0)
            pthread_cond_broadcast(&self->sent);
        pthread_mutex_unlock(&self->lock);
    }
    return status;
}

/* WEIR_TIMEOUT if none is waiting. */
static weir_status begin_head(courier *self, weir_error *error)
{
    uint32_t from;
    size_t bytes;
    TRY(self->transport->listen(self->link, &from, &bytes, error));
    message *next = self->heading = message_new(TOPIC_END, 0, from);
    if (!next || !(next->head.data = malloc(bytes)))
        return weir_no_memory(error);
    next->head.length = bytes;
    return self->transport->receive(self->link, from, &(weir_span){next->head.data, .bytes = bytes},
                                    1, &next->delivery, error);
}

static weir_status begin_body(courier *self, message *message, weir_error *error)
{
    if (!message_unseal(message))
        return weir_fail(error, WEIR_FATAL,
                         "rank %u is not understood; do all hosts have the same Weir?",
                         message->rank);
    if (message->body_size)
        TRY(self->make_room(self->user, message, error));
    if (!message->extent_count)
        return WEIR_OK;
    weir_span *spans = message_spans(message, error);
    weir_status status =
        spans ? self->transport->receive(self->link, message->rank, spans + 1,
                                         message->extent_count, &message->delivery, error)
              : WEIR_FATAL;
    free(spans);
    return status;
}

/* A body is claimed before the next head is listened for, or it would be taken for one. */
static weir_status receive_heads(courier *self, weir_error *error)
{
    for (;;) {
        weir_status status = self->heading ? WEIR_OK : begin_head(self, error);
        if (status != WEIR_OK)
            return status == WEIR_TIMEOUT ? WEIR_OK : status;
        TRY(follow(self, self->heading, error));
        if (self->heading->delivery)
            return WEIR_OK;
        TRY(begin_body(self, self->heading, error));
        list_add(&self->receiving, self->heading);
        self->heading = NULL;
    }
}

static bool has_one_from(const message_list *list, uint32_t rank)
{
    const message *at = list->first;
    while (at && at->rank != rank)
        at = at->next;
    return at;
}

static weir_status receive_some(courier *self, weir_error *error)
{
    weir_status status = receive_heads(self, error);
    message_list begun = self->receiving;
    self->receiving = (message_list){0};
    for (message *next; (next = list_take(&begun));) {
        status = status == WEIR_OK ? follow(self, next, error) : status;
        if (status != WEIR_OK || next->delivery || has_one_from(&self->receiving, next->rank))
            list_add(&self->receiving, next);
        else
            self->deliver(self->user, next);
    }
    return status;
}

static bool may_rest(courier *self)
{
    pthread_mutex_lock(&self->lock);
    bool rests = self->dismissed && !self->unsent;
    pthread_mutex_unlock(&self->lock);
    return rests && !self->heading && !self->receiving.first;
}

static void *make_rounds(void *argument)
{
    courier *self = argument;
    weir_error error;
    while (send_some(self, &error) == WEIR_OK && receive_some(self, &error) == WEIR_OK) {
        if (may_rest(self))
            return NULL;
        self->transport->wait(self->link);
    }
    pthread_mutex_lock(&self->lock);
    self->failed = true;
    pthread_cond_broadcast(&self->sent);
    pthread_mutex_unlock(&self->lock);
    error.status = WEIR_FATAL;
    self->on_failure(self->user, &error);
    return NULL;
}

weir_status courier_start(courier *self, weir_error *error)
{
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->sent, NULL);
    errno = start_quiet_thread(&self->thread, make_rounds, self);
    return errno ? weir_fail(error, WEIR_FATAL, "cannot start a thread: %m") : WEIR_OK;
}

/* On the poster's thread, since the courier's would soon be the limit of the whole rank. */
static void copy_where_needed(const courier *self, message *message)
{
    for (size_t i = 0; i < message->extent_count; i++) {
        extent *part = &message->extents[i];
        weir_span span = {part->buffer->host, part->offset, .bytes = part->bytes};
        if (part->buffer->on_host && self->transport->needs_copy(self->link, message->rank, &span))
            message_copy_extent(message, part);
    }
}

void courier_post(courier *self, message *message)
{
    if (message && self->transport->needs_copy)
        copy_where_needed(self, message);
    pthread_mutex_lock(&self->lock);
    if (message)
        list_add(&self->posted, message);
    self->unsent++;
    self->lost_one |= !message;
    pthread_mutex_unlock(&self->lock);
    self->transport->wake(self->link);
}

void courier_flush(courier *self)
{
    pthread_mutex_lock(&self->lock);
    while (self->unsent && !self->failed)
        pthread_cond_wait(&self->sent, &self->lock);
    pthread_mutex_unlock(&self->lock);
}

bool courier_dismiss(courier *self)
{
    pthread_mutex_lock(&self->lock);
    self->dismissed = true;
    pthread_mutex_unlock(&self->lock);
    self->transport->wake(self->link);
    pthread_join(self->thread, NULL);
    list_clear(&self->posted);
    list_clear(&self->sending);
    list_clear(&self->receiving);
    message_free(self->heading);
    pthread_cond_destroy(&self->sent);
    pthread_mutex_destroy(&self->lock);
    return !self->failed;
}
