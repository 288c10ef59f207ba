/* Counting and summing items in windows, by their number or by time. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <weir/operator.h>

#include "moment.h"
#include "tallies.h"

enum {
    MICROSECONDS = 1000000,
    MOST_OPEN = 3600,  /* windows of one key */
    LONGEST_KEY = 1024 /* bytes */
};

#define NEVER INT64_MAX

static const weir_param params[] = {
    {"seconds", WEIR_FLOAT, "How long a window lasts", .min = 0.001, .max = 1e9},
    {"count", WEIR_INT, "Or how many items of one key it holds", .min = 1, .max = 1e15},
    {"slide", WEIR_FLOAT, "Begin one every so many seconds or items; otherwise as the last ends",
     .min = 0.001, .max = 1e15},
    {"time", WEIR_TEXT, "The field with an item's time; otherwise it is when its input arrived",
     .fallback = NULL},
    {"lateness", WEIR_FLOAT, "Keep a window open until an item is this many seconds past its end",
     .fallback = "0", .min = 0, .max = 1e9},
    {"key", WEIR_TEXT, "A field whose values each have windows of their own", .fallback = NULL},
    {"value", WEIR_TEXT, "A field to give the sum, mean, min and max of", .fallback = NULL},
    {"max_keys", WEIR_INT, "While this many keys have open windows, any others count as one",
     .fallback = "100000", .min = 1, .max = 1e7, .incidental = true},
    {0},
};

typedef struct windows {
    bool by_count, by_arrival;
    int64_t size, slide, lateness; /* in items or microseconds */
    const char *time, *key, *value;

    tallies open;
    int64_t watermark; /* the windows that end by this time are closed */
    int64_t first_end; /* of those that are open */
    bool warned_of_keys, warned_of_late;
} windows;

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    windows *self = weir_stage_state(stage);
    self->time = weir_key_text(stage, "time");
    self->key = weir_key_text(stage, "key");
    self->value = weir_key_text(stage, "value");
    self->by_count = weir_key_given(stage, "count");
    self->by_arrival = !self->by_count && !self->time;
    self->watermark = INT64_MIN;
    self->first_end = NEVER;
    if (self->by_count == weir_key_given(stage, "seconds"))
        return weir_key_error(stage, "count", error, "needs either seconds or a count");
    if (self->by_count && self->time)
        return weir_key_error(stage, "time", error, "goes by count, and so has no use for a time");
    if (!self->time && weir_key_float(stage, "lateness") > 0)
        return weir_key_error(stage, "lateness", error, "allows lateness, but has no time field");

    double unit = self->by_count ? 1 : MICROSECONDS;
    double size =
        self->by_count ? (double)weir_key_int(stage, "count") : weir_key_float(stage, "seconds");
    double slide = weir_key_given(stage, "slide") ? weir_key_float(stage, "slide") : size;
    if (slide > size || (self->by_count && slide != floor(slide)))
        return weir_key_error(stage, "slide", error, "must slide by %s its size",
                              self->by_count ? "whole items, and by at most" : "at most");
    self->size = llround(size * unit);
    self->slide = llround(slide * unit);
    self->lateness = llround(weir_key_float(stage, "lateness") * unit);
    if ((self->size + self->lateness) / self->slide > MOST_OPEN)
        return weir_key_error(stage, "slide", error,
                              "would have more than %d windows open at once; slide further",
                              MOST_OPEN);
    return WEIR_OK;
}

static void release(weir_stage *stage)
{
    windows *self = weir_stage_state(stage);
    tallies_free(&self->open);
}

static int64_t end_of(const windows *self, int64_t window)
{
    return window * self->slide + self->size;
}

/* Whole ones read better as integers. */
static bool set_number(weir_value *record, const char *name, double number)
{
    bool whole = fabs(number) < 0x1p53 && number == floor(number);
    return weir_record_set(record, name, whole ? weir_int((int64_t)number) : weir_real(number));
}

static bool describe(const windows *self, const series *series, weir_value *record)
{
    const tally *tally = series->tallies;
    int64_t end = end_of(self, tally->window);
    const char *key = *series->name ? series->name : "null";
    return (self->by_count ||
            (set_number(record, "start", (double)(end - self->size) / MICROSECONDS) &&
             set_number(record, "end", (double)end / MICROSECONDS))) &&
           (!self->key || weir_record_set(record, "key", weir_from_json(key, strlen(key)))) &&
           (*series->name || weir_record_set(record, "overflow", weir_bool(true))) &&
           weir_record_set(record, "count", weir_int(tally->count)) &&
           (!self->value ||
            (set_number(record, "sum", tally->sum) &&
             weir_record_set(record, "mean", weir_real(tally->sum / (double)tally->count)) &&
             set_number(record, "min", tally->min) && set_number(record, "max", tally->max)));
}

/* Emits the windows of one key that end by then. */
static weir_status close_series(const weir_stage *stage, series *series, int64_t end,
                                weir_emitter *out, weir_error *error)
{
    const windows *self = weir_stage_state(stage);
    weir_status status = WEIR_OK;
    while (status == WEIR_OK && series->count && end_of(self, series->tallies->window) <= end) {
        weir_item *item = weir_item_new(weir_stage_engine(stage), "");
        weir_value *record = item ? weir_record() : NULL;
        bool built = record && describe(self, series, record);
        if (!record || !weir_item_set_fields(item, record) || !built) {
            weir_item_free(item);
            item = NULL;
        }
        series_drop_first(series);
        status = weir_emit(out, item, error);
    }
    return status;
}

static void find_first_end(windows *self)
{
    self->first_end = NEVER;
    for (size_t i = 0; i < self->open.count; i++)
        if (self->open.all[i]->count)
            self->first_end =
                MIN(self->first_end, end_of(self, self->open.all[i]->tallies->window));
}

static void ask_for_tick(const weir_stage *stage)
{
    const windows *self = weir_stage_state(stage);
    if (self->by_arrival && self->first_end != NEVER)
        weir_stage_wake_at(stage, (double)self->first_end / MICROSECONDS);
}

/* Emits all that ends by then, in the order of time and then of the keys. */
static weir_status close_until(const weir_stage *stage, int64_t time, weir_emitter *out,
                               weir_error *error)
{
    windows *self = weir_stage_state(stage);
    weir_status status = WEIR_OK;
    while (status == WEIR_OK && self->first_end != NEVER && self->first_end <= time) {
        int64_t end = self->by_count ? time : self->first_end;
        for (size_t i = 0; i < self->open.count && status == WEIR_OK; i++)
            status = close_series(stage, self->open.all[i], end, out, error);
        tallies_tidy(&self->open, NULL);
        find_first_end(self);
        ask_for_tick(stage);
    }
    return status;
}

static weir_status advance(const weir_stage *stage, int64_t time, weir_emitter *out,
                           weir_error *error)
{
    windows *self = weir_stage_state(stage);
    self->watermark = MAX(self->watermark, time);
    return close_until(stage, self->watermark, out, error);
}

/* What an item brings to a window. */
typedef struct event {
    int64_t time;
    double value;
    char *key; /* as JSON */
} event;

static weir_status read_event(const windows *self, const weir_item *item, event *event,
                              weir_error *error)
{
    const weir_value *fields = weir_item_fields(item);
    double seconds = weir_item_arrival(item);
    if (self->time && !moment_of(weir_value_at(fields, self->time), &seconds))
        return weir_fail(error, WEIR_FAILED,
                         "it has no time in the field %s: seconds since 1970, or an ISO 8601 date",
                         self->time);
    event->time = llround(seconds * MICROSECONDS);
    const weir_value *value = self->value ? weir_value_at(fields, self->value) : NULL;
    event->value = weir_as_real(value);
    if (self->value && weir_type_of(value) != WEIR_VALUE_INT &&
        weir_type_of(value) != WEIR_VALUE_REAL &&
        !(weir_as_text(value) && weir_parse_real(weir_as_text(value), &event->value)))
        return weir_fail(error, WEIR_FAILED, "it has no number in the field %s", self->value);
    const weir_value *key = self->key ? weir_value_at(fields, self->key) : NULL;
    if (self->key && !key)
        return weir_fail(error, WEIR_FAILED, "it has no field %s", self->key);
    if (key && !(event->key = weir_to_json(key)))
        return weir_no_memory(error);
    if (key && strlen(event->key) > LONGEST_KEY)
        return weir_fail(error, WEIR_FAILED, "its %s is too long for a key, at over %d bytes",
                         self->key, LONGEST_KEY);
    return WEIR_OK;
}

static series *series_for(const weir_stage *stage, const char *key)
{
    windows *self = weir_stage_state(stage);
    series *found = tallies_find(&self->open, key);
    if (found)
        return found;
    size_t keys = self->open.count - (tallies_find(&self->open, "") != NULL);
    if ((int64_t)keys < weir_key_int(stage, "max_keys"))
        return tallies_get(&self->open, key);
    if (!self->warned_of_keys)
        weir_stage_warn(stage, "has more keys than max_keys, and counts the rest as overflow");
    self->warned_of_keys = true;
    return tallies_get(&self->open, "");
}

/* The last window that has begun by then. */
static int64_t window_at(const windows *self, int64_t time)
{
    return time / self->slide - (time % self->slide < 0);
}

static weir_status add_by_count(const weir_stage *stage, const event *event, weir_emitter *out,
                                weir_error *error)
{
    windows *self = weir_stage_state(stage);
    series *series = series_for(stage, event->key ? event->key : "all");
    if (!series || !series_add(series, MAX(window_at(self, series->seen - self->size) + 1, 0),
                               window_at(self, series->seen), event->value))
        return weir_no_memory(error);
    weir_status status = close_series(stage, series, ++series->seen, out, error);
    tallies_tidy(&self->open, series);
    return status;
}

/* One wrong time far ahead makes all the rest late, which should not go unnoticed. */
static weir_status leave_out(const weir_stage *stage, const event *event)
{
    windows *self = weir_stage_state(stage);
    if (!self->warned_of_late)
        weir_stage_warn(stage, "leaves out late items; the first came %.0f s behind the latest",
                        (double)(self->watermark + self->lateness - event->time) / MICROSECONDS);
    self->warned_of_late = true;
    weir_stage_tally(stage, WEIR_TALLY_LATE);
    return WEIR_DROPPED;
}

static weir_status add_by_time(const weir_stage *stage, const event *event, weir_emitter *out,
                               weir_error *error)
{
    windows *self = weir_stage_state(stage);
    weir_status status = advance(stage, event->time - self->lateness, out, error);
    if (status != WEIR_OK)
        return status;
    int64_t reached = MAX(event->time, self->watermark);
    int64_t first = window_at(self, reached - self->size) + 1;
    /* The clock may have been set back. */
    int64_t last = window_at(self, self->by_arrival ? reached : event->time);
    if (first > last)
        return leave_out(stage, event);
    series *series = series_for(stage, event->key ? event->key : "all");
    if (!series || !series_add(series, first, last, event->value))
        return weir_no_memory(error);
    if (end_of(self, first) < self->first_end) {
        self->first_end = end_of(self, first);
        ask_for_tick(stage);
    }
    return WEIR_OK;
}

static weir_status take(weir_stage *stage, const weir_item *item, weir_emitter *out,
                        weir_error *error)
{
    const windows *self = weir_stage_state(stage);
    event event = {0};
    weir_status status = read_event(self, item, &event, error);
    if (status == WEIR_OK)
        status = (self->by_count ? add_by_count : add_by_time)(stage, &event, out, error);
    free(event.key);
    return status;
}

static weir_status mark(weir_stage *stage, const weir_marker *marker, weir_emitter *out,
                        weir_error *error)
{
    windows *self = weir_stage_state(stage);
    if (marker->kind == WEIR_STREAM_END) {
        if (weir_stage_stopping(stage) && weir_stage_request(stage)->resumable)
            return WEIR_OK; /* the next run goes on with them */
        find_first_end(self);
        return close_until(stage, NEVER, out, error);
    }
    if (marker->kind == WEIR_TICK)
        ask_for_tick(stage);
    bool tells_time =
        marker->kind == WEIR_TICK ? self->by_arrival : marker->kind == WEIR_WATERMARK && self->time;
    double time = fmax(fmin(marker->time, LATEST_MOMENT), -LATEST_MOMENT);
    return tells_time ? advance(stage, llround(time * MICROSECONDS) - self->lateness, out, error)
                      : WEIR_OK;
}

static weir_value *save(weir_stage *stage)
{
    const windows *self = weir_stage_state(stage);
    weir_value *state = weir_record();
    if (weir_record_set(state, "watermark", weir_int(self->watermark)) &&
        weir_record_set(state, "open", tallies_save(&self->open)))
        return state;
    weir_value_free(state);
    return NULL;
}

static weir_status restore(weir_stage *stage, const weir_value *state, weir_error *error)
{
    windows *self = weir_stage_state(stage);
    self->watermark = weir_as_int(weir_record_get(state, "watermark"));
    if (!tallies_restore(&self->open, weir_record_get(state, "open")))
        return weir_no_memory(error);
    find_first_end(self);
    ask_for_tick(stage);
    return WEIR_OK;
}

const weir_operator weir_window = {
    .size = sizeof(weir_operator),
    .name = "window",
    .help = "Count and sum items in tumbling or sliding windows\n"
            "Each window of each key gives one item, with the fields start and end in seconds, "
            "key and count, and for a value its sum, mean, min and max. Windows that are open when "
            "the input ends are given as they stand.",
    .params = WEIR_PARAMS(params),
    .ports = {.takes = {WEIR_ANY}, .gives = WEIR_NOTHING, .fields_only = true},
    .reduce = {.take = take, .mark = mark},
    .state_size = sizeof(windows),
    .prepare = prepare,
    .release = release,
    .save = save,
    .restore = restore,
};
