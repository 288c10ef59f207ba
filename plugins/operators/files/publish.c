/* Putting an output in place. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "leftover.h"
#include "publish.h"
#include "retry.h"

bool publisher_open(publisher *self, weir_stage *stage)
{
    self->stage = stage;
    return (self->claims = weir_stage_shared(stage, "files.claims", claims_create, claims_destroy));
}

static weir_status conflict(weir_error *error)
{
    error->reason = WEIR_REASON_CONFLICT;
    return error->status;
}

static weir_status refuse_input(const char *name, const char *harm, weir_error *error)
{
    weir_fail(error, WEIR_INVALID, "the output %s would %s input; choose another folder with -o",
              name, harm);
    return conflict(error);
}

/* A run that never ends meets names again, and could not keep them all. */
static bool claim(const publisher *self, const char *name, const weir_item *item)
{
    return weir_stage_request(self->stage)->endless ||
           claims_add(self->claims, name, weir_item_path(item));
}

static weir_status check_unclaimed(const publisher *self, const char *name, const weir_item *item,
                                   weir_error *error)
{
    path owner;
    if (!claims_find(self->claims, name, &owner))
        return WEIR_OK;
    if (strcmp(owner.text, weir_item_path(item)) != 0)
        weir_fail(error, WEIR_FAILED, "its output %s is already that of %s", name, owner.text);
    else if (weir_stage_request(self->stage)->existing == WEIR_EXISTING_SKIP)
        return WEIR_DROPPED;
    else
        weir_fail(error, WEIR_FAILED, "[%s] would write %s for it a second time",
                  weir_stage_name(self->stage), name);
    return conflict(error);
}

/* WEIR_OK if the run may write in spite of this file from before it. One that is to stay is claimed
 * like one that is written. */
static weir_status judge_existing(const publisher *self, const char *name, const weir_item *item,
                                  weir_error *error)
{
    weir_existing existing = weir_stage_request(self->stage)->existing;
    if (existing == WEIR_EXISTING_NUMBER)
        return WEIR_OK;
    if (is_folder(name))
        return weir_fail(error, WEIR_FAILED, "its output %s is a folder", name);
    if (weir_stage_is_input(self->stage, name))
        return refuse_input(name, "overwrite an", error);
    if (strcmp(leftover_of(self->stage, item).text, name) == 0)
        return WEIR_OK;
    if (existing == WEIR_EXISTING_FAIL || had_conflict(item)) {
        weir_fail(error, WEIR_FAILED, "its output %s exists already", name);
        return had_conflict(item) ? conflict(error) : WEIR_FAILED;
    }
    if (existing != WEIR_EXISTING_SKIP)
        return WEIR_OK;
    return claim(self, name, item) ? WEIR_DROPPED : weir_no_memory(error);
}

/* A dry run stands a claim on "NAME/" in for a numbered file that it would have written. */
static path stand_in(const char *name)
{
    path marked = {0};
    path_join(&marked, name);
    path_add(&marked, "/", 1);
    return marked;
}

static bool is_taken(const void *user, const char *name)
{
    const publisher *self = user;
    path owner;
    return exists(name) || (weir_stage_request(self->stage)->dry_run &&
                            claims_find(self->claims, stand_in(name).text, &owner));
}

static weir_status take_name(const publisher *self, const char *name, const char *written_as,
                             const weir_item *item, weir_error *error)
{
    if (!claim(self, name, item))
        return weir_no_memory(error);
    weir_stage_announce(self->stage, item, written_as);
    return WEIR_OK;
}

static weir_status pretend(const publisher *self, const char *name, const weir_item *item,
                           weir_error *error)
{
    if (weir_stage_request(self->stage)->existing != WEIR_EXISTING_NUMBER)
        return take_name(self, name, name, item, error);
    path numbered = free_name(name, is_taken, self);
    if (!claims_add(self->claims, stand_in(numbered.text).text, ""))
        return weir_no_memory(error);
    return take_name(self, name, numbered.text, item, error);
}

weir_status foresee(const publisher *self, const char *name, const weir_item *item,
                    weir_error *error)
{
    const char *reserver = claims_reserver(self->claims, name);
    if (reserver && strcmp(reserver, weir_stage_name(self->stage)) != 0) {
        weir_fail(error, WEIR_FAILED, "its output %s is already that of [%s]", name, reserver);
        return conflict(error);
    }
    if (weir_stage_request(self->stage)->watch && weir_stage_is_input(self->stage, name))
        return refuse_input(name, "become an", error);
    bool dry_run = weir_stage_request(self->stage)->dry_run, there = exists(name);
    if (!there && !dry_run)
        return WEIR_OK;
    claims_lock(self->claims);
    weir_status status = check_unclaimed(self, name, item, error);
    if (status == WEIR_OK && there)
        status = judge_existing(self, name, item, error);
    if (status == WEIR_OK && dry_run)
        status = pretend(self, name, item, error);
    claims_unlock(self->claims);
    return status;
}

static weir_status move_into_place(const publisher *self, const draft *draft, const weir_item *item,
                                   path *written_as, weir_error *error)
{
    path_join(written_as, draft->name);
    for (;; *written_as = free_name(draft->name, is_taken, self)) {
        if (leftover_foretell(self->stage, item, draft, written_as->text, error) != WEIR_OK)
            return WEIR_FATAL;
        if (rename_to_new(draft->temporary, written_as->text))
            return WEIR_OK;
        if (errno != EEXIST)
            return cannot_write(draft->name, error);
        if (weir_stage_request(self->stage)->existing != WEIR_EXISTING_NUMBER)
            break;
    }
    weir_status status = judge_existing(self, draft->name, item, error);
    if (status != WEIR_OK)
        return status == WEIR_INVALID ? WEIR_FAILED : status;
    if (rename(draft->temporary, draft->name) != 0)
        return cannot_write(draft->name, error);
    weir_stage_tally(self->stage, WEIR_TALLY_REPLACED);
    return WEIR_OK;
}

static weir_status publish(const publisher *self, draft *draft, const weir_item *item,
                           path *written_as, weir_error *error)
{
    weir_status status = check_unclaimed(self, draft->name, item, error);
    if (status != WEIR_OK)
        return status;
    path leftover = leftover_of(self->stage, item);
    if (leftover.length)
        unlink(leftover.text);
    status = move_into_place(self, draft, item, written_as, error);
    if (status != WEIR_OK)
        return status;
    free(draft->temporary);
    draft->temporary = NULL;
    return take_name(self, draft->name, written_as->text, item, error);
}

weir_status draft_publish(const publisher *self, draft *draft, const weir_item *item,
                          path *written_as, weir_error *error)
{
    claims_lock(self->claims);
    weir_status status = publish(self, draft, item, written_as, error);
    claims_unlock(self->claims);
    return status;
}
