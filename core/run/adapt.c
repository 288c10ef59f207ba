/* Changing the arrangement between batches, when its speed or the mix of inputs drifts.
 *
 * This is a thread's own loop. It holds the run's lock except while it waits, compiles or logs. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "host/engine.h"
#include "run/run.h"

enum {
    SCALE_STEP = 4,
    LARGEST_SCALE = 64,
    STARTUPS = 5, /* that must fit in the time left; the run cannot end while a device opens */
    REASONS_KEPT = 100,
};

/* Seconds: of a reading, that must be left for a trial to pay, and until the first second look at
 * an arrangement that was given up. */
static const double SPAN = 0.2, TRIAL = 1, FIRST_RETRY = 30;
/* Ratios: to the usual speed and size of items, and to the speed that a trial has to beat. */
static const double SLOWDOWN = 0.6, OTHER_MIX = 3, RECOVERED = 0.8, MARGIN = 1.1;

typedef struct steward {
    weir_run *run;
    routing *routing;
    reading usual, latest;
    bool drifted;
    char why[128];
    arrangement former; /* that was given up, if it has routes */
    double retry_at, retry_after;
} steward;

/* The program may have replaced the routes meanwhile, so nothing goes on after false. */
static bool read_meter(steward *self, reading *reading)
{
    return meter_read(self->run, SPAN, INFINITY, reading) && !self->routing->fixed;
}

/* Skips the jobs of the last arrangement, and the first ones of this. */
static bool read_settled(steward *self, reading *reading)
{
    uint64_t first_place = self->run->next_place;
    do {
        if (!read_meter(self, reading))
            return false;
    } while (self->run->retirement.turn < first_place);
    return read_meter(self, reading);
}

static bool is_same(arrangement a, arrangement b)
{
    return a.routes == b.routes && a.batch_scale == b.batch_scale;
}

static void describe(text *out, const routing *routing, arrangement arrangement)
{
    const char *separator = "";
    for (size_t i = 0; i < routing->count; i++) {
        const plan *plan = routing->routes[i]->plan;
        if (arrangement.routes & route_bit(i)) {
            text_format(out, "%s%s%s", separator,
                        plan->device ? plan->device->info.name : "the host",
                        plan->role == PLAN_HOST_CODECS ? " with the host's codecs" : "");
            separator = " and ";
        }
    }
    if (arrangement.batch_scale > 1)
        text_format(out, " in batches %zu times as large", arrangement.batch_scale);
}

static long long items_a_second(const steward *self, const reading *reading)
{
    return llround(reading->rate / self->latest.item_size);
}

static void tell(steward *self, arrangement tried, const reading *result, bool kept)
{
    weir_run *run = self->run;
    text words = {0};
    text_format(&words, "%s: %s ", self->why, kept ? "changed to" : "did not keep");
    describe(&words, self->routing, tried);
    text_format(&words, ", at %lld items a second against %lld", items_a_second(self, result),
                items_a_second(self, &self->latest));
    char *line = text_finish(&words);
    run->totals.progress.replans += kept;
    char **slot = line && kept && run->totals.reason_count < REASONS_KEPT
                      ? APPEND(run->totals.reasons, run->totals.reason_count)
                      : NULL;
    if (slot)
        *slot = line;
    pthread_mutex_unlock(&run->lock);
    engine_log(run->engine, kept && self->drifted ? WEIR_WARNING : WEIR_DETAIL, "%s",
               line ? line : self->why);
    pthread_mutex_lock(&run->lock);
    if (!slot)
        free(line);
}

/* The run goes on meanwhile. */
static bool warm_up(steward *self, uint64_t routes)
{
    weir_run *run = self->run;
    for (size_t i = 0; !self->routing->fixed && i < self->routing->count; i++) {
        route *route = self->routing->routes[i];
        if (!(routes & route_bit(i)))
            continue;
        weir_error error;
        route->references++;
        pthread_mutex_unlock(&run->lock);
        weir_status status = route_warm_up(run, route, &error);
        pthread_mutex_lock(&run->lock);
        route_release(run, route);
        if (status != WEIR_OK)
            return false;
    }
    return !self->routing->fixed && !(routes & ~routes_usable(self->routing));
}

/* One that fell behind another would not beat them both by itself, whatever its estimate says. */
static void note_rate(routing *routing, const reading *reading)
{
    for (size_t i = 0; i < routing->count && !reading->starved; i++) {
        route *route = routing->routes[i];
        if (routing->current.routes == route_bit(i))
            route->expected_rate = reading->rate;
        else if (routing->current.routes & route_bit(i) && i != reading->busiest)
            route->expected_rate = MIN(route->expected_rate, reading->rate);
    }
}

/* False if the run is ending, or a failure has made the choice. */
static bool measure(steward *self, arrangement arrangement, reading *result)
{
    routing *routing = self->routing;
    if (arrangement.routes & ~routes_usable(routing))
        return false;
    arrange(self->run, arrangement);
    if (!read_settled(self, result) || !is_same(routing->current, arrangement))
        return false;
    note_rate(routing, result);
    return true;
}

/* Other batches that are much faster, and yet slow, show that the trouble has not passed. */
static bool is_still_troubled(const steward *self, const reading *result)
{
    return result->rate > 2 * self->latest.rate && result->rate < SLOWDOWN * self->usual.rate;
}

/* Keeps the candidate if it is faster by that ratio. The old arrangement has the last word, since
 * whatever slowed it may have passed meanwhile. */
static bool try_out(steward *self, arrangement candidate, double margin)
{
    routing *routing = self->routing;
    if (self->run->stopping || self->run->drained || !warm_up(self, candidate.routes))
        return false;
    arrangement before = routing->current;
    reading result;
    if (!measure(self, candidate, &result))
        return false;
    bool is_sure = candidate.routes == before.routes && is_still_troubled(self, &result);
    if (result.rate > margin * self->latest.rate && !is_sure &&
        !measure(self, before, &self->latest))
        return false;
    bool kept = result.rate > margin * self->latest.rate;
    arrangement next = kept ? candidate : before;
    if (next.routes & routes_usable(routing))
        arrange(self->run, next);
    tell(self, candidate, &result, kept);
    if (kept)
        self->latest = result;
    return kept && !routing->fixed;
}

/* Of a source that is still going, take it that it will go on for as long again. */
static bool is_time_left(const steward *self, double seconds)
{
    const weir_run *run = self->run;
    double queued = (double)run->feeds->queue.count * self->latest.item_size / self->latest.rate;
    return queued > seconds || (!run->feeds->ended && now() - run->totals.started > seconds);
}

/* Without a drift, only what promises a clear gain. */
static void try_single_routes(steward *self)
{
    routing *routing = self->routing;
    for (size_t i = 0; !routing->fixed && i < routing->count; i++) {
        const route *route = routing->routes[i];
        arrangement alone = {route_bit(i), 1};
        if (routing->current.routes & alone.routes) {
            if (!is_alone(routing->current) && i == self->latest.busiest)
                try_out(self, alone, 1);
        } else if (!route->barred && route->plan->role != PLAN_RESCUE &&
                   route->expected_rate > (self->drifted ? 0.5 : 2) * self->latest.rate &&
                   is_time_left(self, TRIAL + STARTUPS * route->estimate.startup)) {
            try_out(self, alone, MARGIN);
        }
    }
}

static void try_sharing(steward *self)
{
    routing *routing = self->routing;
    arrangement all = {routing->sharing & routes_usable(routing), 1};
    const estimate *lead = &lead_route(routing, routing->current)->estimate;
    double more = 0;
    for (size_t i = 0; i < routing->count; i++)
        if (all.routes & ~routing->current.routes & route_bit(i))
            more += routing->routes[i]->expected_rate *
                    (self->drifted ? 1 : estimated_room(routing->routes[i]->plan, lead));
    if (!is_alone(all) && more > 2 * (MARGIN - 1) * self->latest.rate)
        try_out(self, all, MARGIN);
}

/* Trials take time at a slow size, so steps that would not suffice are skipped. */
static size_t next_scale(const steward *self, size_t scale)
{
    bool far_behind = scale > 1 && 2 * self->latest.rate < self->usual.rate;
    return far_behind && scale < LARGEST_SCALE ? LARGEST_SCALE : scale * SCALE_STEP;
}

static void try_batches(steward *self)
{
    routing *routing = self->routing;
    if (lead_route(routing, routing->current)->plan->batch)
        return;
    arrangement next = routing->current;
    if (next.batch_scale > 1 && try_out(self, (arrangement){next.routes, 1}, 1))
        return;
    while ((next.batch_scale = next_scale(self, next.batch_scale)) <= LARGEST_SCALE &&
           !routing->fixed && is_time_left(self, TRIAL) && try_out(self, next, MARGIN))
        continue;
}

static void search(steward *self)
{
    routing *routing = self->routing;
    arrangement before = routing->current;
    note_rate(routing, &self->latest);
    try_single_routes(self);
    if (!routing->fixed && is_alone(before))
        try_sharing(self);
    if (!routing->fixed && self->drifted && self->latest.rate < RECOVERED * self->usual.rate &&
        (routing->current.routes == before.routes || !is_alone(before)))
        try_batches(self);
    if (self->drifted && !is_same(routing->current, before)) {
        self->former = before;
        self->retry_at = now() + (self->retry_after = FIRST_RETRY);
    }
}

/* A device that was left for being slow gives no sign when it is well again. */
static void retry_former(steward *self)
{
    self->drifted = false;
    snprintf(self->why, sizeof self->why, "a second look");
    if (is_same(self->former, self->routing->current) || try_out(self, self->former, MARGIN))
        self->former.routes = 0;
    self->retry_at = now() + (self->retry_after *= 2);
}

static bool has_drifted(steward *self)
{
    const reading *usual = &self->usual, *latest = &self->latest;
    double sizes = latest->item_size / usual->item_size;
    if (sizes > OTHER_MIX || sizes < 1 / OTHER_MIX)
        snprintf(self->why, sizeof self->why, "the inputs have become %lld times as %s",
                 llround(MAX(sizes, 1 / sizes)), sizes > 1 ? "large" : "small");
    else if (latest->rate < SLOWDOWN * usual->rate)
        snprintf(self->why, sizeof self->why, "throughput fell from %lld to %lld items a second",
                 items_a_second(self, usual), items_a_second(self, latest));
    else
        return false;
    return !latest->starved;
}

/* A run that waits for its source could go at least as fast as it does. */
static void follow(reading *usual, const reading *latest)
{
    usual->item_size += (latest->item_size - usual->item_size) / 8;
    if (!latest->starved || latest->rate > usual->rate)
        usual->rate += (latest->rate - usual->rate) / (latest->rate > usual->rate ? 4 : 32);
}

void adapt(weir_run *run)
{
    steward self = {run, &run->routing, .why = ""};
    if (run->routing.fixed || !read_settled(&self, &self.usual))
        return;
    bool reviewed = run->routing.is_tuned;
    for (int strikes = 0; read_meter(&self, &self.latest);) {
        strikes = has_drifted(&self) ? strikes + 1 : 0;
        if (!strikes)
            follow(&self.usual, &self.latest);
        if (strikes == 1 || self.latest.starved || !is_time_left(&self, TRIAL))
            continue;
        arrangement before = run->routing.current;
        if (strikes || !reviewed) {
            self.drifted = strikes;
            if (!strikes)
                snprintf(self.why, sizeof self.why, "a first look");
            search(&self);
        } else if (self.former.routes && now() >= self.retry_at) {
            retry_former(&self);
        } else {
            continue;
        }
        /* A look that changed nothing leaves the usual speed, lest it hide a drift meanwhile. */
        bool is_new = strikes || !is_same(before, run->routing.current);
        reviewed = true;
        strikes = 0;
        if (run->routing.fixed || !read_settled(&self, is_new ? &self.usual : &self.latest))
            return;
    }
}
