/* --watch: the files in the input folders, and then each one that is new or has changed. */
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "notifier.h"
#include "reader.h"
#include "waitlist.h"

enum {
    POLL_SECONDS = 2,
    /* Nothing tells of a rename further up, or of a deleted folder that someone still has open. */
    CHECK_SECONDS = 30,
    NOTICES_A_TURN = 4096,
};

/* Why a file is being looked at. */
typedef enum occasion {
    FIRST_SCAN,
    SCAN,
    TOUCHED,
    READY
} occasion;

typedef struct watch {
    const weir_stage *stage;
    const inputs *inputs;
    weir_emitter *out;
    weir_error *error;
    struct stat *roots;
    double settle;
    double interval; /* between scans; infinite while there is a notifier */
    double next_scan, next_check;
    bool overfull; /* the waitlist has turned a file away */
    occasion occasion;
    notifier notifier;
    waitlist waiting;
} watch;

static double seconds_of(struct timespec time)
{
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double now_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return seconds_of(time);
}

weir_status watch_check(const weir_stage *stage, const inputs *inputs, weir_error *error)
{
    if (weir_stage_request(stage)->dry_run)
        return weir_fail(error, WEIR_INVALID, "a watch cannot be a dry run; try --resume instead");
    for (size_t i = 0; i < inputs->count; i++) {
        char inner[PATH_MAX], outer[PATH_MAX];
        if (!is_folder(inputs->names[i]) || !realpath(inputs->names[i], inner))
            return weir_fail(error, WEIR_INVALID, "--watch needs folders, and %s is none",
                             inputs->names[i]);
        for (size_t j = 0; j < inputs->count; j++)
            if (j != i && realpath(inputs->names[j], outer) && is_within(inner, outer))
                return weir_fail(error, WEIR_INVALID, "%s is watched already, as part of %s",
                                 inputs->names[i], inputs->names[j]);
    }
    return WEIR_OK;
}

static weir_status check_roots(watch *self)
{
    struct stat status;
    self->next_check = now_on(CLOCK_MONOTONIC) + CHECK_SECONDS;
    for (size_t i = 0; i < self->inputs->count; i++)
        if (stat(self->inputs->names[i], &status) != 0 || !same_file(&status, &self->roots[i]) ||
            !status.st_nlink)
            return weir_fail(self->error, WEIR_FATAL, "the watched folder %s has vanished",
                             self->inputs->names[i]);
    return WEIR_OK;
}

static void start_polling(watch *self, double interval)
{
    notifier_close(&self->notifier);
    self->interval = interval;
    self->next_scan = now_on(CLOCK_MONOTONIC) + interval;
}

/* One that has gone, or may not be read, is no reason to give up on the others. */
static void listen_to(watch *self, const char *folder, const char *key)
{
    if (self->notifier.descriptor < 0)
        return;
    if (is_remote(folder)) {
        start_polling(self, POLL_SECONDS);
    } else if (!notifier_add(&self->notifier, folder, key) &&
               (errno == ENOSPC || errno == ENOMEM)) {
        weir_stage_warn(self->stage,
                        "has more folders than fs.inotify.max_user_watches allows, "
                        "and looks every %d seconds instead",
                        POLL_SECONDS);
        start_polling(self, POLL_SECONDS);
    }
}

/* Browsers and upload tools write under such a name, and then rename. */
static bool is_unfinished(const char *path)
{
    return is_listed("part,partial,filepart,crdownload,download,tmp,temp", extension_of(path));
}

/* What was there at the start goes to the engine even if it is done, to be counted or moved. */
static weir_status take(watch *self, finding finding, const candidate *file)
{
    if (!reader_wants(self->stage, finding, file->path)) {
        weir_stage_tally(self->stage, WEIR_TALLY_PASSED_OVER);
        return WEIR_OK;
    }
    if (!file->from_start && weir_stage_knows(self->stage, file->key, file->stamp))
        return WEIR_OK;
    return emit_file(self->stage, self->out, file->path, (label){file->key, ""}, &file->stamp,
                     self->error);
}

/* With no time to settle, closing a file makes it ready; the second is for one that stays open. */
static double due_time(const watch *self)
{
    return now_on(CLOCK_MONOTONIC) + (self->settle > 0 ? self->settle : 1);
}

/* A server's clock may differ from ours, so polling goes by what it has seen itself. */
static bool is_ready(const watch *self, const struct stat *status)
{
    if (self->occasion >= TOUCHED)
        return self->occasion == READY;
    if (self->occasion == SCAN && isfinite(self->interval))
        return self->settle == 0;
    double changed = MAX(seconds_of(status->st_mtim), seconds_of(status->st_ctim));
    return now_on(CLOCK_REALTIME) - changed >= self->settle;
}

static weir_status consider(watch *self, finding finding, const char *path, const char *key)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return WEIR_OK;
    candidate *waiting = waitlist_find(&self->waiting, path);
    candidate file = {.path = path,
                      .key = key,
                      .stamp = stamp_from(&status),
                      .from_start = waiting ? waiting->from_start : self->occasion == FIRST_SCAN};
    if (self->occasion == SCAN && (waiting ? same_stamp(waiting->stamp, file.stamp)
                                           : weir_stage_knows(self->stage, key, file.stamp) ||
                                                 !reader_wants(self->stage, finding, path)))
        return WEIR_OK;
    if (finding == FOUND_NAMED || is_ready(self, &status)) {
        if (waiting)
            waitlist_remove(&self->waiting, waiting);
        return take(self, finding, &file);
    }
    if (waiting || (waiting = waitlist_add(&self->waiting, path, key))) {
        waiting->from_start = file.from_start;
        waitlist_put_back(&self->waiting, waiting, file.stamp, due_time(self));
    }
    self->overfull |= !waiting;
    return WEIR_OK;
}

static weir_status visit(void *user, finding finding, const char *path, label label)
{
    watch *self = user;
    if (weir_stage_stopping(self->stage))
        return WEIR_END;
    if (finding == FOUND_FOLDER)
        listen_to(self, path, label.key);
    else if (finding != FOUND_OTHER && !is_unfinished(path))
        return consider(self, finding, path, label.key);
    else if (self->occasion == FIRST_SCAN)
        weir_stage_tally(self->stage, WEIR_TALLY_PASSED_OVER);
    return WEIR_OK;
}

static weir_status scan(watch *self, occasion occasion)
{
    self->occasion = occasion;
    self->overfull = false;
    weir_status status = check_roots(self);
    if (status == WEIR_OK)
        status = inputs_walk(self->inputs, visit, self, self->error);
    self->next_scan = now_on(CLOCK_MONOTONIC) + self->interval;
    return status;
}

static weir_status heed(watch *self, const notice *notice)
{
    if (notice->kind == NOTICE_GONE)
        return check_roots(self);
    if (notice->kind == NOTICE_LOST) {
        self->next_scan = 0;
        return WEIR_OK;
    }
    bool ready =
        notice->kind == NOTICE_RENAMED || (notice->kind == NOTICE_CLOSED && self->settle == 0);
    self->occasion = notice->of_folder ? SCAN : ready ? READY : TOUCHED;
    return inputs_walk_entry(self->inputs, notice->path.text, notice->key.text, visit, self);
}

static weir_status take_due(watch *self)
{
    weir_status status = WEIR_OK;
    double time = now_on(CLOCK_MONOTONIC);
    for (candidate *first;
         status == WEIR_OK && (first = waitlist_first(&self->waiting)) && first->due <= time;) {
        struct stat file;
        bool there = stat(first->path, &file) == 0;
        if (there && !same_stamp(first->stamp, stamp_from(&file))) {
            waitlist_put_back(&self->waiting, first, stamp_from(&file), due_time(self));
            continue;
        }
        weir_stage_set_backlog(self->stage, self->waiting.count - 1);
        status = there ? take(self, FOUND_FILE, first) : WEIR_OK;
        waitlist_remove(&self->waiting, first);
    }
    return status;
}

static weir_status sleep_until_needed(const watch *self)
{
    const candidate *first = waitlist_first(&self->waiting);
    double until = MIN(MIN(self->next_scan, self->next_check), first ? first->due : INFINITY);
    struct pollfd waits[] = {{self->notifier.descriptor, POLLIN, 0},
                             {weir_stage_stop_descriptor(self->stage), POLLIN, 0}};
    weir_stage_set_backlog(self->stage, self->waiting.count);
    poll(waits, 2, (int)(MAX(until - now_on(CLOCK_MONOTONIC), 0) * 1000 + 0.999));
    return waits[1].revents ? WEIR_END : WEIR_OK;
}

static weir_status take_turn(watch *self)
{
    weir_status status = WEIR_OK;
    notice notice;
    int heard = 0;
    while (status == WEIR_OK && heard++ < NOTICES_A_TURN && notifier_next(&self->notifier, &notice))
        status = heed(self, &notice);
    if (status == WEIR_OK)
        status = take_due(self);
    double time = now_on(CLOCK_MONOTONIC);
    /* Under a steady flood the waitlist never empties, so those that it turned away get a time. */
    if (self->overfull)
        self->next_scan = MIN(self->next_scan, due_time(self));
    if (status == WEIR_OK && time >= self->next_scan)
        return scan(self, SCAN);
    if (status == WEIR_OK && time >= self->next_check)
        return check_roots(self);
    return status == WEIR_OK && heard <= NOTICES_A_TURN ? sleep_until_needed(self) : status;
}

weir_status watch_folders(const weir_stage *stage, const inputs *inputs, weir_emitter *out,
                          weir_error *error)
{
    watch self = {stage,
                  inputs,
                  out,
                  error,
                  calloc(inputs->count, sizeof *self.roots),
                  weir_key_float(stage, "settle"),
                  INFINITY,
                  .notifier.descriptor = -1};
    if (!self.roots)
        return weir_no_memory(error);
    for (size_t i = 0; i < inputs->count; i++)
        stat(inputs->names[i], &self.roots[i]);
    waitlist_init(&self.waiting);
    if (weir_key_given(stage, "poll")) {
        start_polling(&self, weir_key_float(stage, "poll"));
    } else if (!notifier_open(&self.notifier)) {
        weir_stage_warn(stage, "cannot use inotify (%m), and looks every %d seconds instead",
                        POLL_SECONDS);
        start_polling(&self, POLL_SECONDS);
    }
    weir_status status = scan(&self, FIRST_SCAN);
    while (status == WEIR_OK)
        status = take_turn(&self);
    notifier_close(&self.notifier);
    waitlist_free(&self.waiting);
    free(self.roots);
    return status;
}
