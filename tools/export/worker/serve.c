/* The worker's run, and what it tells Flink besides the results of its sinks. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../../../plugins/operators/common/record.h"
#include "../../../plugins/operators/files/paths.h"
#include "../../common/support.h"
#include "../../common/terminal.h"
#include "parcel.h"
#include "worker.h"

static const char protocol[] = "1"; /* as in Worker.java */

typedef struct worker {
    weir_engine *engine;
    const char *staging; /* holds each picture under a number, until Flink publishes it */
    char *drafts;        /* what `write` takes for OUT */
    atomic_ulong pictures;
} worker;

const weir_plugin *worker_plugin(void)
{
    static const weir_operator *operators[] = {NULL,           NULL,          &flink_results,
                                               &flink_items,   &flink_report, &flink_events,
                                               &flink_forward, NULL};
    static const weir_plugin plugin = {sizeof plugin, WEIR_ABI_VERSION, .operators = operators};
    operators[0] = flink_read();
    operators[1] = flink_lines();
    return &plugin;
}

static void send_failure(void *user, const weir_marker *failure)
{
    const worker *self = user;
    weir_item *item = certain(weir_item_new(self->engine, failure->key));
    weir_item_set_path(item, failure->path);
    weir_value *record = certain(record_of(item));
    put(record, "stage", weir_text(failure->stage));
    put(record, "cause", weir_text(failure->cause));
    put(record, "key", weir_text(failure->key));
    char *json = certain(weir_to_json(record));
    parcel line = {CHANNEL_FAILURE, .data = new_text("%s\n", json), .size = strlen(json) + 1};
    parcel_send(&line);
    parcel_clear(&line);
    free(json);
    weir_value_free(record);
    weir_item_free(item);
}

/* Moved away at once, so that `write` never meets a name again and Flink alone numbers them. */
static void send_picture(void *user, const char *input, const char *output)
{
    worker *self = user;
    parcel picture = {CHANNEL_PICTURE, .name = new_text("%s", name_below(output, self->drafts)),
                      .data = new_text("%s/%lu", self->staging, self->pictures++)};
    if (rename(output, picture.data) != 0) {
        say(input, new_text("cannot move its output to %s: %m", picture.data));
        _exit(WEIR_FATAL);
    }
    picture.size = strlen(picture.data);
    parcel_send(&picture);
    parcel_clear(&picture);
}

static void send_batch_end(void *user, uint64_t number, const weir_value *state)
{
    (void)user, (void)state;
    parcel_send(&(parcel){CHANNEL_BATCH_END, .number = (int64_t)number});
}

static weir_status run_between(weir_engine *engine, const weir_pipeline *pipeline,
                               const char *device, const parcel *folders, weir_error *error)
{
    worker self = {engine, folders->data, .drafts = new_text("%s/drafts", folders->data)};
    weir_plan_options plan = {sizeof plan, .device = device};
    weir_run_options options = {
        .size = sizeof options,
        .plan = &plan,
        .inputs = (const char *const *)&folders->name,
        .input_count = 1,
        .output = self.drafts,
        .standalone = true,
        .user = &self,
        .on_failure = send_failure,
        .on_output = send_picture,
        .on_checkpoint = send_batch_end,
    };
    weir_run *run;
    weir_status status = weir_run_start(pipeline, &options, &run, error);
    if (status == WEIR_OK)
        status = weir_run_wait(run, WEIR_FOREVER, error);
    weir_run_free(run);
    free(self.drafts);
    return status == WEIR_FAILED ? WEIR_OK : status;
}

weir_status serve(weir_engine *engine, char **words, size_t count, weir_error *error)
{
    if (count < 2 || count > 3 || strcmp(words[0], protocol) != 0)
        return weir_fail(error, WEIR_INVALID,
                         "the job was not exported for Weir %s, which is here; export it again",
                         weir_version());
    parcel folders = {0};
    weir_pipeline *pipeline = NULL;
    TRY(parcels_open(error));
    weir_status status = weir_pipeline_open(engine, words[1], &pipeline, error);
    if (status == WEIR_OK)
        status = parcel_receive(NULL, &folders, error);
    if (status == WEIR_OK)
        status = run_between(engine, pipeline, count == 3 ? words[2] : NULL, &folders, error);
    weir_pipeline_free(pipeline);
    parcel_clear(&folders);
    parcels_close();
    return status == WEIR_END ? WEIR_OK : status;
}
