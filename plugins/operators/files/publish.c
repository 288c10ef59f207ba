/* Putting an output in place. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "publish.h"
#include "retry.h"

/* Trouble with one name fails that item. Trouble with the disk would fail them all. */
static weir_status cannot_write(const char *name, weir_error *error)
{
    bool own_fault = errno == ENAMETOOLONG || errno == ENOTDIR || errno == EISDIR ||
                     errno == EEXIST || errno == EILSEQ || errno == EINVAL || errno == ELOOP;
    return weir_fail(error, own_fault ? WEIR_FAILED : WEIR_FATAL, "cannot write %s: %m", name);
}

bool write_fully(int file, const void *data, size_t size)
{
    for (const char *at = data; size;) {
        ssize_t count = write(file, at, size);
        if (count < 0 && errno != EINTR)
            return false;
        at += count > 0 ? count : 0;
        size -= count > 0 ? (size_t)count : 0;
    }
    return true;
}

static int create_temporary(draft *draft)
{
    path folder = {0};
    path_add(&folder, draft->name, (size_t)(base_name(draft->name) - draft->name));
    unsigned long long unique;
    char *temporary;
    if (getrandom(&unique, sizeof unique, 0) != sizeof unique ||
        asprintf(&temporary, "%s.weir-%016llx.tmp", folder.text, unique) < 0)
        return -1;
    int flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
    int file = open(temporary, flags, 0666);
    if (file < 0 && errno == ENOENT && make_folder(folder.text))
        file = open(temporary, flags, 0666);
    if (file >= 0)
        draft->temporary = temporary;
    else
        free(temporary);
    return file;
}

weir_status draft_open(const char *name, draft **opened, int *file, weir_error *error)
{
    draft *draft = calloc(1, sizeof *draft);
    if (!draft || !(draft->name = strdup(name))) {
        free(draft);
        return weir_no_memory(error);
    }
    *file = create_temporary(draft);
    if (*file < 0) {
        weir_status status = cannot_write(name, error);
        draft_discard(draft);
        return status;
    }
    *opened = draft;
    return WEIR_OK;
}

weir_status draft_write(const char *name, const void *data, size_t size, draft **written,
                        weir_error *error)
{
    draft *draft = NULL;
    int file;
    weir_status status = draft_open(name, &draft, &file, error);
    if (!draft)
        return status;
    if (!write_fully(file, data, size))
        status = cannot_write(name, error);
    if (close(file) != 0 && status == WEIR_OK)
        status = cannot_write(name, error);
    if (status == WEIR_OK)
        *written = draft;
    else
        draft_discard(draft);
    return status;
}

void draft_discard(draft *draft)
{
    if (draft->temporary)
        unlink(draft->temporary);
    free(draft->temporary);
    free(draft->name);
    free(draft);
}

static bool exists(const char *name)
{
    struct stat status;
    return lstat(name, &status) == 0;
}

static weir_status conflict(weir_error *error)
{
    error->reason = WEIR_REASON_CONFLICT;
    return error->status;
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
    if (weir_stage_is_input(self->stage, name)) {
        weir_fail(error, WEIR_INVALID,
                  "the output %s would overwrite an input; choose another folder with -o", name);
        return conflict(error);
    }
    if (existing == WEIR_EXISTING_FAIL || had_conflict(item)) {
        weir_fail(error, WEIR_FAILED, "its output %s exists already", name);
        return had_conflict(item) ? conflict(error) : WEIR_FAILED;
    }
    if (existing != WEIR_EXISTING_SKIP)
        return WEIR_OK;
    return claims_add(self->claims, name, weir_item_path(item)) ? WEIR_DROPPED
                                                                : weir_no_memory(error);
}

/* A dry run stands a claim on "NAME/" in for a numbered file that it would have written. */
static path stand_in(const char *name)
{
    path marked = {0};
    path_join(&marked, name);
    path_add(&marked, "/", 1);
    return marked;
}

static bool is_taken(const publisher *self, const char *name)
{
    path owner;
    return exists(name) || (weir_stage_request(self->stage)->dry_run &&
                            claims_find(self->claims, stand_in(name).text, &owner));
}

/* photo.jpg, then photo-1.jpg, photo-2.jpg: the first that is free. */
static void find_free_name(const publisher *self, const char *name, path *free_name)
{
    const char *extension = extension_of(name);
    int stem = (int)(extension - name) - (*extension != 0);
    snprintf(free_name->text, sizeof free_name->text, "%s", name);
    for (unsigned long number = 1; is_taken(self, free_name->text); number++)
        if (snprintf(free_name->text, sizeof free_name->text, "%.*s-%lu%s", stem, name, number,
                     name + stem) >= (int)sizeof free_name->text)
            *free_name->text = '\0';
}

static weir_status take_name(const publisher *self, const char *name, const char *written_as,
                             const weir_item *item, weir_error *error)
{
    if (!claims_add(self->claims, name, weir_item_path(item)))
        return weir_no_memory(error);
    weir_stage_announce(self->stage, item, written_as);
    return WEIR_OK;
}

static weir_status pretend(const publisher *self, const char *name, const weir_item *item,
                           weir_error *error)
{
    if (weir_stage_request(self->stage)->existing != WEIR_EXISTING_NUMBER)
        return take_name(self, name, name, item, error);
    path numbered;
    find_free_name(self, name, &numbered);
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

/* Fails with EEXIST rather than replace, also on a file system that cannot do both at once. */
static bool rename_to_new(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EINVAL && errno != ENOSYS)
        return false;
    if (!exists(to))
        return rename(from, to) == 0;
    errno = EEXIST;
    return false;
}

static weir_status move_into_place(const publisher *self, const draft *draft, const weir_item *item,
                                   path *written_as, weir_error *error)
{
    path_join(written_as, draft->name);
    while (!rename_to_new(draft->temporary, written_as->text)) {
        if (errno != EEXIST)
            return cannot_write(draft->name, error);
        weir_status status = judge_existing(self, draft->name, item, error);
        if (status != WEIR_OK)
            return status == WEIR_INVALID ? WEIR_FAILED : status;
        if (weir_stage_request(self->stage)->existing != WEIR_EXISTING_NUMBER) {
            if (rename(draft->temporary, draft->name) != 0)
                return cannot_write(draft->name, error);
            weir_stage_tally(self->stage, WEIR_TALLY_REPLACED);
            break;
        }
        find_free_name(self, draft->name, written_as);
    }
    return WEIR_OK;
}

weir_status draft_publish(const publisher *self, draft *draft, const weir_item *item,
                          weir_error *error)
{
    path written_as = {0};
    claims_lock(self->claims);
    weir_status status = check_unclaimed(self, draft->name, item, error);
    if (status == WEIR_OK)
        status = move_into_place(self, draft, item, &written_as, error);
    if (status == WEIR_OK) {
        free(draft->temporary);
        draft->temporary = NULL;
        status = take_name(self, draft->name, written_as.text, item, error);
    }
    claims_unlock(self->claims);
    draft_discard(draft);
    return status;
}
