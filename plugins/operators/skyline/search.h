/* Finding and drawing the horizons of a batch on the device. */
#ifndef SKYLINE_SEARCH_H
#define SKYLINE_SEARCH_H

#include "cells.h"

/* The arguments are those of the kernels, by their names. */
typedef struct search {
    weir_work *work;
    const cell_layout *items;
    cell_extent extent;
    cell_round round;
    weir_arg layouts, costs, climbs, origins, paths;
    weir_arg rows; /* will hold an int32_t for each column of pixels */
} search;

/* Enqueues what fills in `costs` and `climbs` for a round. */
typedef void (*surveyor)(const search *at, const void *user);

search search_begin(weir_work *work, const cell_layout *items, cell_extent extent);
void search_items(search *at, size_t first, size_t count, surveyor survey, const void *user);

/* For surveyors. That many work-groups, or work-items, for each item of the round. */
weir_grid search_groups(const search *at, size_t groups);
weir_grid search_work_items(const search *at, size_t work_items);
/* A value of that size for each cell. */
weir_arg search_plane(const search *at, size_t size);
void search_find_path(const search *at);

/* evidence.c: all of the batch, by the pictures themselves. */
void search_by_evidence(search *at);

/* modelled.c, or unmodelled.c in a build that runs no models. The stage's state is a `scorer`. */
weir_status sky_model_prepare(weir_stage *stage, const char *search_source, weir_error *error);
weir_status sky_model_open(weir_stage *stage, weir_error *error);
void sky_model_release(weir_stage *stage);
weir_status search_by_model(search *at);

#endif
