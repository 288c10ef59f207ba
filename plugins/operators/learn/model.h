/* The model: a trigonometric polynomial in each feature, and where to find those features. */
#ifndef LEARN_MODEL_H
#define LEARN_MODEL_H

#include <stdio.h>

#include <weir/operator.h>
#include <weir/rows.h>

#include "../../common/try.h"

enum {
    MOST_DEGREE = 32,
    MOST_GENES = 4096,
    MOST_CLASSES = 256,
};

/* What a model takes an item for. */
typedef enum reading {
    AS_ROWS,   /* a table, or a tensor of one or two dimensions */
    AS_FIELDS, /* one example */
    AS_TENSOR, /* likewise */
} reading;

typedef struct column {
    char *name;
    size_t place; /* from 0, in the table that it learnt from */
    double low, high, mean;
} column;

typedef struct model {
    reading reading;
    char *fields; /* their paths, between commas */
    size_t width; /* of that table */
    column label, *features;
    size_t feature_count;

    weir_value *classes; /* NULL for a regressor */
    uint32_t degree;     /* zero until it has learnt */
    bool shared;
    float *coefficients; /* for each output: a0, and then its genes */
} model;

/* model.c */

void model_free(model *model);
size_t model_genes(const model *model);
/* One for each class, or for the label. */
size_t model_targets(const model *model);
/* Likewise, but two classes need just the second's. */
size_t model_outputs(const model *model);
/* From 0 at `low` to 1 at `high`. */
double column_share(const column *column, double value);
float column_angle(const column *column, double value);
/* From the outputs for one row. */
size_t model_class(const model *model, const float *outputs);
double model_number(const model *model, const float *outputs);
/* The number of classes if it is none of them. */
size_t model_find_class(const model *model, const weir_value *label);

typedef struct label_text {
    char room[32];
} label_text;

const char *label_spelling(const weir_value *label, label_text *spare);

/* model_file.c */

/* NULL when out of memory. */
weir_value *model_to_value(const model *model);
/* Also of one that has yet to learn. On failure it must still be freed. */
weir_status model_from_value(const weir_value *saved, model *model, weir_error *error);
/* JSON with a line for each member, feature and output. False when out of memory. */
bool model_write(const weir_value *saved, FILE *file);

/* view.c. Any item as rows. */

typedef struct view {
    weir_rows rows;
    weir_item *table; /* a copy of the item that holds them, to free even after a failure */
} view;

/* Where the item is one example, `label` names a field to add as the last column, or is NULL. */
weir_status view_open(view *view, const model *model, const weir_item *item, const char *label,
                      weir_error *error);
/* The next of a list between commas, trimmed, or NULL. It cuts up the list. */
char *next_name(char **list);

/* columns.c */

/* 3 for "3" and for "column3", and zero for any other name. */
size_t column_number(const char *name);
/* Sets the label and the features, by the stage's keys. */
weir_status columns_choose(model *model, const weir_stage *stage, const weir_rows *rows,
                           weir_error *error);
/* The label's place in another table. */
weir_status columns_find_label(const model *model, const weir_rows *rows, size_t *place,
                               weir_error *error);
/* Fills in the features of every row, with NaN for those that are missing. */
weir_status columns_gather(const model *model, const weir_rows *rows, double *features,
                           weir_error *error);

#endif
