/* Training a classifier or a regressor by genetic algorithm. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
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

/* A tensor has no named columns, so a label with a name is a field. */
static bool choose_reading(model *model, const weir_stage *stage, const weir_item *item)
{
    const char *fields = weir_key_text(stage, "fields"), *label = weir_key_text(stage, "label");
    bool is_one = weir_item_shape(item)->payload == WEIR_TENSOR && label && !column_number(label);
    model->reading = fields ? AS_FIELDS : is_one ? AS_TENSOR : AS_ROWS;
    return !fields || (model->fields = strdup(fields));
}

/* False for an empty cell. The label is NULL when out of memory. */
static bool read_label(const weir_rows *rows, size_t column, uint64_t row, weir_value **label)
{
    const char *text = weir_cell_text(rows, column, row);
    double number = weir_cell_real(rows, column, row);
    if (text ? !*text : !isfinite(number))
        return false;
    bool is_whole = fabs(number) < 0x1p53 && number == floor(number);
    *label = text ? weir_text(text) : is_whole ? weir_int((int64_t)number) : weir_real(number);
    return true;
}

static weir_status add_rows(trainer *self, const weir_stage *stage, const weir_rows *rows,
                            double *features, weir_error *error)
{
    size_t place, width = self->pending.width = self->model.feature_count,
                  before = self->pending.count;
    TRY(columns_find_label(&self->model, rows, &place, error));
    TRY(columns_gather(&self->model, rows, features, error));
    for (uint64_t row = 0; row < rows->count; row++) {
        weir_value *label;
        if (!read_label(rows, place, row, &label))
            continue;
        bool added = label && examples_add(&self->pending, features + row * width, label);
        weir_value_free(label);
        if (!added)
            return weir_no_memory(error);
    }
    size_t added = self->pending.count - before;
    if (!added)
        return weir_fail(error, WEIR_FAILED, "it has nothing for the label %s",
                         self->model.label.name);
    if (added < rows->count)
        weir_stage_warn(stage, "leaves out %zu of %zu rows, which have no label",
                        (size_t)rows->count - added, (size_t)rows->count);
    return WEIR_OK;
}

static weir_status take_in(trainer *self, const weir_stage *stage, const weir_item *item,
                           view *view, weir_error *error)
{
    model *model = &self->model;
    if (!model->features && !choose_reading(model, stage, item))
        return weir_no_memory(error);
    TRY(view_open(view, model, item, weir_key_text(stage, "label"), error));
    if (!model->features)
        TRY(columns_choose(model, stage, &view->rows, error));
    double *features = calloc(view->rows.count * model->feature_count + 1, sizeof *features);
    weir_status status =
        features ? add_rows(self, stage, &view->rows, features, error) : weir_no_memory(error);
    free(features);
    return status;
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

static weir_status take(weir_stage *stage, const weir_item *item, weir_emitter *out,
                        weir_error *error)
{
    trainer *self = weir_stage_state(stage);
    bool is_first = !self->model.features;
    view view = {0};
    weir_status status = take_in(self, stage, item, &view, error);
    weir_item_free(view.table);
    if (status != WEIR_OK && is_first)
        model_free(&self->model);
    TRY(status);
    /* What it has summed up cannot be taken back, so from here on no single input is to blame. */
    status = learn_windows(self, stage, window_of(stage), out, error);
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
