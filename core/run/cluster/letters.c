/* Items that host code sends to a stage by its name. This works in a single process too. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "run/cluster/inside.h"

static weir_status find_correspondent(const weir_stage *stage, const char *name,
                                      const weir_stage **found, weir_error *error)
{
    if (!(*found = graph_find(stage->graph, name)))
        weir_fail(error, WEIR_INVALID, "[%s] talks to [%s], but there is no such stage",
                  weir_stage_name(stage), name);
    else if (!stage->graph->run || !stage->graph->run->has_started)
        weir_fail(error, WEIR_INVALID, "[%s] talks to [%s] before the run has started",
                  weir_stage_name(stage), name);
    else
        return WEIR_OK;
    return WEIR_INVALID;
}

/* Takes over `item`, and treats NULL as out of memory. */
static weir_status put_in_inbox(const weir_stage *from, const weir_stage *to, weir_item *item,
                                weir_error *error)
{
    weir_run *run = to->graph->run;
    parcel *letter = item ? malloc(sizeof *letter) : NULL;
    if (!letter) {
        weir_item_free(item);
        return weir_no_memory(error);
    }
    *letter = (parcel){.item = item, .stage = from};
    queue *inbox = &run->posts[to->index].inbox;
    pthread_mutex_lock(&run->lock);
    bool overflows = inbox->count && inbox->bytes + inbox->count * sizeof *item > run->memory;
    queue_add(inbox, letter);
    pthread_cond_broadcast(&run->news);
    pthread_mutex_unlock(&run->lock);
    return overflows ? weir_fail(error, WEIR_FATAL,
                                 "[%s] leaves more unreceived than the memory budget holds",
                                 weir_stage_name(to))
                     : WEIR_OK;
}

weir_status letter_arrives(weir_run *run, message *letter, weir_error *error)
{
    const graph *graph = run->graph;
    reader in = message_reader(letter);
    const weir_stage *from = graph->stages[take_count(&in) % graph->stage_count];
    const weir_stage *to = graph->stages[letter->subject % graph->stage_count];
    weir_item *item = message_take_item(letter, &in, run->engine);
    message_free(letter);
    return put_in_inbox(from, to, item, error);
}

static void send_away(const weir_stage *from, const weir_stage *to, uint32_t rank,
                      const weir_item *item)
{
    message *letter = message_new(TOPIC_LETTER, to->index, rank);
    if (letter) {
        add_count(&letter->head, from->index);
        message_add_item(letter, item, true);
    }
    courier_post(&cluster_of(from->graph->run)->courier, letter);
}

weir_status weir_stage_send(const weir_stage *stage, const char *name, const weir_item *item,
                            weir_error *error)
{
    const weir_stage *to;
    TRY(find_correspondent(stage, name, &to, error));
    weir_item *copy = weir_item_data(item) ? weir_item_copy(item) : item_without_payload(item);
    if (!copy)
        return weir_no_memory(error);
    const teams *teams = stage->graph->teams;
    size_t team = to->op->role == ROLE_MAP ? team_of(to) : HOME;
    for (uint32_t rank = 0; teams && rank < teams->rank_count; rank++)
        if (rank != teams->rank && team_has(teams, team, rank))
            send_away(stage, to, rank, copy);
    if (team_is_here(stage->graph, team))
        return put_in_inbox(stage, to, copy, error);
    weir_item_free(copy);
    return WEIR_OK;
}

/* Any from other stages that are before it go once round the queue, and so keep their order. */
static parcel *take_first_from(queue *inbox, const weir_stage *from)
{
    if (inbox->first && inbox->first->stage == from)
        return queue_take(inbox);
    parcel *found = NULL;
    for (size_t left = inbox->count; left; left--) {
        parcel *next = queue_take(inbox);
        next->next = NULL;
        if (!found && next->stage == from)
            found = next;
        else
            queue_add(inbox, next);
    }
    return found;
}

/* After a stop the batches in flight still finish, and only a source has nothing more to do. */
static bool is_too_late(const weir_run *run, const weir_stage *stage)
{
    return run->aborted || run->abandoned || (run->stopping && stage->op->role == ROLE_SOURCE);
}

weir_status weir_stage_receive(const weir_stage *stage, const char *name, double timeout,
                               weir_item **item, weir_error *error)
{
    const weir_stage *from;
    *item = NULL;
    TRY(find_correspondent(stage, name, &from, error));
    weir_run *run = stage->graph->run;
    double deadline = deadline_after(timeout);
    parcel *letter;
    pthread_mutex_lock(&run->lock);
    while (!(letter = take_first_from(&run->posts[stage->index].inbox, from)) &&
           !is_too_late(run, stage) && condition_wait(&run->news, &run->lock, deadline))
        continue;
    weir_status status = letter ? WEIR_OK : is_too_late(run, stage) ? WEIR_END : WEIR_TIMEOUT;
    pthread_mutex_unlock(&run->lock);
    if (letter)
        *item = letter->item;
    free(letter);
    return status;
}
