/* Setting a run up, and starting its threads. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/memory.h"
#include "host/engine.h"
#include "plan/variant.h"
#include "run/cluster/cluster.h"
#include "run/journal/journal.h"
#include "run/rehearsal.h"

/* Unless one is given: a quarter of the host's memory, and at most half of any device's. */
static uint64_t memory_budget(const weir_run *run)
{
    uint64_t given = run->options.memory;
    given = given ? given : (uint64_t)keys_find(&run->graph->settings, "memory")->integer;
    uint32_t devices = run->totals.devices | run->routing.routes[0]->plan->devices;
    uint64_t budget = usable_memory() / 4;
    for (size_t i = 0; i < MAX_DEVICES; i++)
        if (devices >> i & 1)
            budget = MIN(budget, run->engine->devices.devices[i].info.memory / 2);
    return given ? given : budget;
}

static weir_status take_options(weir_run *run, weir_error *error)
{
    const weir_run_options *options = &run->options;
    run->timed = options->time_devices || options->trace;
    run->wake_time = INFINITY;
    run->request = (weir_request){
        .size = sizeof run->request,
        .inputs = options->inputs,
        .input_count = options->input_count,
        .output = options->output,
        .existing = options->existing ? options->existing : WEIR_EXISTING_REPLACE,
        .dry_run = options->dry_run,
        .watch = options->watch,
        .resume = options->resume || options->watch,
    };
    if ((run->stop_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
        return weir_fail(error, WEIR_FATAL, "cannot start a run: %m");
    if (options->jobs > MOST_JOBS)
        return weir_fail(error, WEIR_INVALID, "a run has at most %d jobs", MOST_JOBS);
    return WEIR_OK;
}

static weir_status set_up_stages(weir_run *run, weir_error *error)
{
    const graph *graph = run->graph;
    run->posts = calloc(graph->stage_count, sizeof *run->posts);
    run->feeds = calloc(graph->stage_count, sizeof *run->feeds);
    if (!run->posts || !run->feeds)
        return weir_no_memory(error);
    for (size_t i = 0; i < graph->stage_count; i++) {
        weir_stage *stage = graph->stages[i];
        const weir_operator *op = operator_of(stage);
        bool is_source = stage->op->role == ROLE_SOURCE;
        if (run->options.standalone && (op->sink.delivers || (is_source && !op->source.produce)))
            return weir_key_error(stage, "op", error, "is for programs that use weir.h");
        run->request.sink_count += stage->op->role == ROLE_SINK;
        if (is_source) {
            run->request.source_count++;
            feed *feed = &run->feeds[run->feed_count++];
            feed->stage = stage;
            pthread_mutex_init(&feed->order, NULL);
        }
    }
    return WEIR_OK;
}

static bool awaits_input(const routing *routing)
{
    return routing->undecided || routing->dormant;
}

/* Of the best route in use. Any other is warmed by its first job. The inputs may all have ended by
 * now, and it goes ahead even so, lest an error in a kernel be found only on some runs. */
static weir_status compile(weir_run *run, weir_error *error)
{
    weir_status status = WEIR_OK;
    pthread_mutex_lock(&run->lock);
    while (awaits_input(&run->routing) && run->workers)
        condition_wait(&run->routing.news, &run->lock, INFINITY);
    for (bool due = !awaits_input(&run->routing); due && status == WEIR_OK && !run->interrupted;) {
        route *lead = lead_route(&run->routing, run->routing.current);
        lead->references++;
        pthread_mutex_unlock(&run->lock);
        status = route_warm_up(run, lead, error);
        pthread_mutex_lock(&run->lock);
        due = lead->barred;
        route_release(run, lead);
    }
    pthread_mutex_unlock(&run->lock);
    return status;
}

/* Kernels compile here while the workers read the first files. */
static void warm_up(weir_run *run)
{
    weir_error error;
    double start = now();
    if (compile(run, &error) != WEIR_OK)
        run_abort(run, &error);
    trace_span(run, "compile", NULL, start, now(), 0);
    tally_startup(run);
}

static void steer(weir_run *run, void *unused)
{
    (void)unused;
    warm_up(run);
    pthread_mutex_lock(&run->lock);
    adapt(run);
    pthread_mutex_unlock(&run->lock);
}

static void count_inputs(weir_run *run, void *source)
{
    weir_stage *stage = source;
    uint64_t count = operator_of(stage)->source.count(stage);
    pthread_mutex_lock(&run->lock);
    if (!run->stopping)
        run->totals.progress.expected = MAX(run->totals.progress.expected, count);
    pthread_mutex_unlock(&run->lock);
}

static void produce(weir_run *run, void *feed)
{
    feed_produce(run, feed);
}

static void work(weir_run *run, void *unused)
{
    (void)unused;
    if (run->one_thread)
        warm_up(run);
    work_until_drained(run);
}

typedef struct errand {
    weir_run *run;
    void (*function)(weir_run *run, void *argument);
    void *argument;
} errand;

static void *thread_main(void *allocated)
{
    errand task = *(errand *)allocated;
    free(allocated);
    task.function(task.run, task.argument);
    run_thread_ended(task.run);
    return NULL;
}

/* With the lock held. */
static bool spawn(weir_run *run, void (*function)(weir_run *, void *), void *argument)
{
    errand *task = malloc(sizeof *task);
    pthread_t *thread = task ? APPEND(run->threads, run->thread_count) : NULL;
    if (thread) {
        *task = (errand){run, function, argument};
        if ((errno = start_quiet_thread(thread, thread_main, task)) == 0) {
            run->running++;
            return true;
        }
        run->thread_count--;
    }
    free(task);
    return false;
}

static bool spawn_all(weir_run *run)
{
    if (!run->one_thread && !spawn(run, steer, NULL))
        return false;
    for (feed *feed = run->feeds; !run->rank && feed < run->feeds + run->feed_count; feed++) {
        const weir_source *source = &operator_of(feed->stage)->source;
        if ((source->produce && !spawn(run, produce, feed)) ||
            (source->count && run->options.count_inputs && !spawn(run, count_inputs, feed->stage)))
            return false;
    }
    for (size_t workers = most_crew(run); run->workers < workers; run->workers++)
        if (!spawn(run, work, NULL))
            return false;
    return (!run->journal || spawn(run, journal_keep, NULL)) &&
           (!run->options.cluster || spawn(run, cluster_see_out, NULL));
}

static weir_status start_threads(weir_run *run, weir_error *error)
{
    pthread_mutex_lock(&run->lock);
    run->has_started = true;
    weir_status status =
        spawn_all(run) ? WEIR_OK : weir_fail(error, WEIR_FATAL, "cannot start a thread: %m");
    if (status != WEIR_OK) {
        run->stopping = true;
        run->abandoned = true;
    }
    pthread_mutex_unlock(&run->lock);
    return status;
}

/* A new recipe makes the journal forget the old one, so it has to compile before anything is
 * committed. So does a run after a crash, lest an input be blamed for the compiler's. */
static weir_status compile_and_open_journal(weir_run *run, weir_error *error)
{
    bool compiles = run->request.resume && !run->one_thread;
    bool may_be_done = compiles && run->claim >= 0 && !run->request.live && !run->options.cluster;
    if (compiles && !may_be_done)
        TRY(compile(run, error));
    TRY(cluster_muster(run, error));
    if (!run->rank)
        TRY(journal_open(run, error));
    run->routing.dormant = may_be_done && !run->request.recovering && journal_knows_recipes(run);
    return may_be_done ? compile(run, error) : WEIR_OK;
}

static weir_status start(weir_run *run, const weir_pipeline *pipeline, weir_error *error)
{
    TRY(graph_build_for(run, pipeline, &run->graph, error));
    TRY(take_options(run, error));
    TRY(set_up_stages(run, error));
    TRY(cluster_enter(run, error));
    if (!run->rank)
        TRY(claim_respect(run, error));
    TRY(stages_open(run, error));
    TRY(cluster_invite(run, error));
    TRY(routes_make(run, error));
    run->memory = memory_budget(run);
    run->engine->pool.budget = run->memory;
    TRY(compile_and_open_journal(run, error));
    TRY(claim_begin(run, error));
    TRY(stages_begin(run, error));
    TRY(journal_begin(run, error));
    TRY(trace_open(run, error));
    if (run->options.on_start)
        TRY(run->options.on_start(run->options.user, run, error));
    return start_threads(run, error);
}

weir_status run_start(const weir_pipeline *pipeline, const weir_run_options *options,
                      rehearsal *rehearsal, weir_run **started, weir_error *error)
{
    weir_run *run = *started = calloc(1, sizeof *run);
    if (!run)
        return weir_no_memory(error);
    run->engine = pipeline->engine;
    run->rehearsal = rehearsal;
    run->totals.started = now();
    run->totals.cpu_before = cpu_time();
    run->stop_event = run->claim = -1;
    pthread_mutex_init(&run->lock, NULL);
    pthread_mutex_init(&run->constants_lock, NULL);
    pthread_cond_t *conditions[] = {&run->work, &run->permit, &run->room, &run->news,
                                    &run->routing.news};
    for (size_t i = 0; i < LENGTH(conditions); i++)
        condition_init(conditions[i]);

    weir_status status = ADOPT(&run->options, options)
                             ? start(run, pipeline, error)
                             : fail_too_new(error, "an option of the run");
    cluster_answer(run, status == WEIR_OK ? NULL : error);
    if (status != WEIR_OK) {
        weir_run_free(run);
        *started = NULL;
    }
    return status;
}

weir_status weir_run_start(const weir_pipeline *pipeline, const weir_run_options *options,
                           weir_run **started, weir_error *error)
{
    return run_start(pipeline, options, NULL, started, error);
}
