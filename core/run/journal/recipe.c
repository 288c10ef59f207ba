/* A stage's recipe: a hash of all that its results depend on. Journals keep these, so what goes
 * into one must stay the same from release to release. */
#include <stdlib.h>
#include <string.h>

#include "run/journal/inside.h"

/* A key at its default counts as absent, so that a later release may add keys. */
static bool matters(const setting *setting)
{
    const weir_param *param = setting->param;
    if (!setting->entry || param->tunable || param->incidental)
        return false;
    if (param->fallback)
        return strcmp(setting->entry->value, param->fallback) != 0;
    return param->type != WEIR_CHOICE || setting->integer;
}

static hash hash_setting(const setting *setting)
{
    const weir_param *param = setting->param;
    hash name = hash_text(param_is_family(param) ? setting->entry->key : param->name, (hash){0});
    switch (param->type) {
    case WEIR_TEXT:
    case WEIR_PATH:
        return hash_text(setting->entry->value, name);
    case WEIR_FLOAT:
        return hash_bytes(&setting->real, sizeof setting->real, name);
    case WEIR_NUMBERS:
        return hash_bytes(setting->numbers, setting->number_count * sizeof(double), name);
    default:
        return hash_bytes(&setting->integer, sizeof setting->integer, name);
    }
}

/* For pieces whose order means nothing. */
static void add_to(hash *sum, hash piece)
{
    sum->low += piece.low;
    sum->high += piece.high;
}

static hash own_recipe(const weir_stage *stage, const hash *earlier)
{
    hash keys = {0};
    for (size_t i = 0; i < stage->keys.count; i++)
        if (matters(&stage->keys.settings[i]))
            add_to(&keys, hash_setting(&stage->keys.settings[i]));
    hash recipe = hash_text(operator_of(stage)->name, keys);
    recipe = hash_bytes(&stage->loaded, sizeof stage->loaded, recipe);
    if (stage->op->role == ROLE_SINK || stage->op->role == ROLE_REDUCE)
        recipe = hash_text(weir_stage_name(stage), recipe);
    for (size_t port = 0; port < stage->op->port_count; port++)
        recipe = hash_bytes(&earlier[stage->inputs[port]->index], sizeof(hash), recipe);
    return recipe;
}

/* Stages that can only start over together: the reduces and all behind them, or all of a pipeline
 * whose source goes on from one position. */
static bool is_bound(const weir_run *run, const weir_stage *stage)
{
    return !(run->manner & WEIR_STAMPS) || stage->op->role == ROLE_REDUCE || stage->behind_reduce;
}

hash *recipes_of(const weir_run *run)
{
    const graph *graph = run->graph;
    hash *recipes = calloc(graph->stage_count, sizeof *recipes), bound = {0};
    for (size_t i = 0; recipes && i < graph->stage_count; i++) {
        recipes[i] = own_recipe(graph->stages[i], recipes);
        if (is_bound(run, graph->stages[i]))
            add_to(&bound, recipes[i]);
    }
    for (size_t i = 0; recipes && i < graph->stage_count; i++)
        if (is_bound(run, graph->stages[i]))
            recipes[i] = hash_bytes(&bound, sizeof bound, recipes[i]);
    return recipes;
}
