/* Training a classifier or a regressor by genetic algorithm. */
#include <sys/param.h>

#include "trainer.h"

#include "basis.cl.h"
#include "genetic.cl.h"
#include "sizes.cl.h"
#include "strips.cl.h"

enum {
    ENDLESS_WINDOW = 1000, /* rows */
    USUAL_GENES = 100,     /* for an estimate before any table is seen */
};

static const weir_param params[] = {
    {"label", WEIR_TEXT,
     "The column to predict, by name or number from 1; otherwise the last. For single items, a "
     "field or folder",
     .fallback = NULL},
    {"ignore", WEIR_TEXT, "Columns that are no features, by name or number, as in id, 3, 7-9",
     .fallback = NULL},
    {"fields", WEIR_TEXT, "Take each item as one row, with these fields for features",
     .fallback = NULL},
    {"missing", WEIR_TEXT, "Labels that mean none, and so leave their row out",
     .fallback = "?, NA, N/A, NaN"},
    {"task", WEIR_CHOICE, "By default, text or up to 20 whole numbers are classes",
     .choices = "auto,classify,regress"},
    {"degree", WEIR_INT,
     "Of the polynomial; otherwise 4, or less to leave ten rows for each coefficient", .min = 1,
     .max = MOST_DEGREE},
    {"shared", WEIR_BOOL, "Give all features the same coefficients", .fallback = "no"},
    {"holdout", WEIR_FLOAT, "The share of the rows that is kept for testing", .fallback = "0.2",
     .min = 0, .max = 0.9},
    {"population", WEIR_INT, "Chromosomes, for each class", .fallback = "256", .min = 4,
     .max = 16384},
    {"generations", WEIR_INT, "For each window", .fallback = "1000", .min = 1, .max = 1e9},
    {"goal", WEIR_FLOAT, "Stop soon after the fitness reaches this", .min = 0, .max = 1},
    {"selection", WEIR_CHOICE, "How parents are chosen", .choices = "tournament,rank,roulette"},
    {"tournament", WEIR_INT, "How many compete in one", .fallback = "4", .min = 1, .max = 64},
    {"crossover", WEIR_FLOAT, "The chance that a child has two parents", .fallback = "0.9",
     .min = 0, .max = 1},
    {"mutation", WEIR_FLOAT, "The chance that it mutates", .fallback = "0.9", .min = 0, .max = 1},
    {"elite", WEIR_INT, "How many of the fittest pass on unchanged", .fallback = "2", .min = 0,
     .max = 16384},
    {"survival", WEIR_CHOICE,
     "Who gets each other place: the fitter of its holder and a child, or the child",
     .choices = "fitter,child"},
    {"penalty", WEIR_FLOAT,
     "On each squared coefficient; otherwise 1e-6, or more where rows are few", .min = 0,
     .max = 1000},
    {"seed", WEIR_INT, "Of every random choice", .fallback = "1", .min = 0, .max = 1e15},
    {"window", WEIR_INT,
     "Learn after every so many rows; otherwise at the end, or in an endless run after 1000",
     .min = 2, .max = 1e9},
    {"memory", WEIR_FLOAT, "The weight that earlier rows keep at each window", .fallback = "1",
     .min = 0, .max = 1},
    {0},
};

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    double population = (double)weir_key_int(stage, "population");
    if ((double)weir_key_int(stage, "elite") >= population)
        return weir_key_error(stage, "elite", error,
                              "leaves no place in the population for a child");
    if (weir_key_given(stage, "fields") && !weir_key_given(stage, "label"))
        return weir_key_error(
            stage, "fields", error,
            "needs a label too: a field, or folder for the one that an item lies in");
    if (weir_key_given(stage, "fields"))
        weir_stage_set_payload(stage, WEIR_NOTHING);
    else
        weir_stage_set_cost(stage, population * (double)weir_key_int(stage, "generations") *
                                       USUAL_GENES * USUAL_GENES);
    return WEIR_OK;
}

static void release(weir_stage *stage)
{
    trainer_free(weir_stage_state(stage));
}

static size_t window_of(const weir_stage *stage)
{
    if (weir_key_given(stage, "window"))
        return (size_t)weir_key_int(stage, "window");
    return weir_stage_request(stage)->endless ? ENDLESS_WINDOW : SIZE_MAX;
}

/* Goes on while `least` rows are pending. After a stop, generations may still be owed. */
static weir_status learn_windows(trainer *self, const weir_stage *stage, size_t least,
                                 weir_emitter *out, weir_error *error)
{
    size_t window = window_of(stage);
    while (self->population.owed || self->pending.count >= least) {
        if (!self->population.owed)
            TRY(trainer_take_window(self, stage, MIN(self->pending.count, window), window, out,
                                    error));
        TRY(trainer_evolve(self, stage, out, error));
        if (self->population.owed)
            break;
        char key[48];
        snprintf(key, sizeof key, "windows/%06llu.json", (unsigned long long)self->windows);
        if (window != SIZE_MAX)
            TRY(results_emit(self, stage, key, false, out, error));
    }
    return WEIR_OK;
}

/* In a stream, a file that comes again brings new rows. Otherwise it has been corrected. */
static weir_status note_input(trainer *self, const weir_stage *stage, const weir_item *item,
                              weir_error *error)
{
    if (window_of(stage) != SIZE_MAX || !weir_stage_request(stage)->resumable ||
        !weir_item_attachment(item, WEIR_STAMP, NULL))
        return WEIR_OK;
    if (weir_record_get(self->earlier_inputs, weir_item_key(item)))
        return weir_fail(
            error, WEIR_INVALID,
            "%s has changed since [%s] took it in, which cannot be undone; train without --resume",
            weir_item_path(item), weir_stage_name(stage));
    self->inputs = self->inputs ? self->inputs : weir_record();
    return weir_record_set(self->inputs, weir_item_key(item), weir_bool(true))
               ? WEIR_OK
               : weir_no_memory(error);
}

static weir_status take(weir_stage *stage, const weir_item *item, weir_emitter *out,
                        weir_error *error)
{
    trainer *self = weir_stage_state(stage);
    bool is_first = !self->model.features;
    TRY(trainer_take_item(self, stage, item, error));
    TRY(note_input(self, stage, item, error));
    if (is_first && weir_stage_request(stage)->endless && self->pending.count < window_of(stage))
        weir_stage_warn(stage, "waits for a window of %zu rows, and has %zu", window_of(stage),
                        self->pending.count);
    /* What it has summed up cannot be taken back, so from here on no single input is to blame. */
    weir_status status = learn_windows(self, stage, window_of(stage), out, error);
    return status == WEIR_FAILED ? error->status = WEIR_FATAL : status;
}

static weir_status mark(weir_stage *stage, const weir_marker *marker, weir_emitter *out,
                        weir_error *error)
{
    trainer *self = weir_stage_state(stage);
    const weir_request *request = weir_stage_request(stage);
    bool is_stopped = weir_stage_stopping(stage);
    if (marker->kind != WEIR_STREAM_END ||
        (is_stopped && (request->resumable || !request->endless)))
        return WEIR_OK;
    TRY(learn_windows(self, stage, 1, out, error));
    return self->windows && !self->population.owed
               ? results_emit(self, stage, "model.json", true, out, error)
               : WEIR_OK;
}

const weir_operator weir_evolve = {
    .size = sizeof(weir_operator),
    .name = "evolve",
    .help =
        "Train a classifier or a regressor by genetic algorithm\n"
        "It gives the files model.json, fitness.svg and confusion.csv, for write_bytes, "
        "and with windows a model after each. The models have the fields training and held_out.",
    .params = WEIR_PARAMS(params),
    .ports = {.takes = {WEIR_ANY}, .gives = WEIR_BYTES, .many = true, .renames = true},
    .reduce = {.take = take, .mark = mark},
    .state_size = sizeof(trainer),
    .prepare = prepare,
    .release = release,
    .save = trainer_save,
    .restore = trainer_restore,
    .kernels = sizes_cl strips_cl basis_cl genetic_cl,
};
