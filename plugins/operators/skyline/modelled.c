/* The cost map that comes from a sky model. */
#include <strings.h>

#include "../neural/kernels.h"
#include "../neural/neural.h"
#include "search.h"

#include "modelled.cl.h"

static int find_sky(const weir_stage *stage, model *model, size_t classes)
{
    if (classes == 1 || weir_key_given(stage, "class"))
        return (int)weir_key_int(stage, "class");
    const char *const *labels = read_labels(NULL, model, classes);
    for (size_t i = 0; labels && i < classes; i++)
        if (strcasecmp(labels[i], "sky") == 0)
            return (int)i;
    refuse(&model->space, "it has %zu classes; give the sky's number with class", classes);
}

static void use(weir_stage *stage, model *model)
{
    scorer *self = weir_stage_state(stage);
    set_up_scorer(stage, self);
    self->scoring.wanted = find_sky(stage, model, self->scoring.from.channels);
}

weir_status sky_model_prepare(weir_stage *stage, const char *search_source, weir_error *error)
{
    if (!weir_stage_add_source(stage, "%s%s%s", NETWORK_KERNELS feed_cl scores_cl, search_source,
                               modelled_cl))
        return weir_no_memory(error);
    return model_prepare(stage, use, error);
}

weir_status sky_model_open(weir_stage *stage, weir_error *error)
{
    return weir_key_given(stage, "model") ? model_open(stage, use, error) : WEIR_OK;
}

void sky_model_release(weir_stage *stage)
{
    model_release(stage);
}

static void survey(const search *at, const void *user)
{
    const pass *pass = user;
    const scorer *self = weir_stage_state(weir_work_stage(at->work));
    weir_grid columns = search_work_items(at, at->round.cell_columns);
    weir_work_launch(at->work, "weigh_scores", &columns,
                     WEIR_ARGS(at->layouts, WEIR_MEMORY_ARG(pass->arena), STRUCT_ARG(pass->output),
                               STRUCT_ARG(self->scoring), at->costs, at->climbs));
}

/* An error sticks to the work. */
static weir_status search_pass(const pass *pass)
{
    search_items(pass->route->user, pass->output.first, pass->count, survey, pass);
    return WEIR_OK;
}

weir_status search_by_model(search *at)
{
    const scorer *self = weir_stage_state(weir_work_stage(at->work));
    return execute_pictures(at->work, &self->network, &self->preparation, search_pass, at);
}
