/* Converting pictures from their own ICC profile to a chosen one. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../common/halo.h"
#include "../common/tiles.h"
#include "lookup.cl.h"
#include "profile.cl.h"
#include "tiles.cl.h"
#include "transform.h"

enum {
    LARGEST_PROFILE = 16 << 20,
    CACHE_LENGTH = 32,
};

static const weir_param params[] = {
    {"to", WEIR_PATH, "A space's name, or an .icc file", .fallback = "srgb"},
    {"assume", WEIR_PATH, "The same, for a picture that has no profile", .fallback = "srgb"},
    {"intent", WEIR_CHOICE, "How to fit colours into the new space",
     .choices = "perceptual,relative,saturation,absolute"},
    {0},
};

typedef struct cached {
    icc source;
    transform transform;
} cached;

/* Devices keep copies of the cached tables, so none is ever replaced. Once the cache is full,
 * tables for further profiles are made anew for each launch. */
typedef struct state {
    icc to, assumed, srgb;
    uint32_t intent;
    pthread_mutex_t lock;
    cached cache[CACHE_LENGTH];
    size_t cache_count;
} state;

static bool same_icc(icc a, icc b)
{
    return a.size == b.size && (a.data == b.data || memcmp(a.data, b.data, a.size) == 0);
}

/* Finds the cache's entry, or makes it. `found` is NULL if there is no room. */
static weir_status look_up(state *self, icc source, const transform **found, weir_error *error)
{
    cached *entry = self->cache, *end = entry + self->cache_count;
    while (entry < end && !same_icc(entry->source, source))
        entry++;
    *found = entry < self->cache + CACHE_LENGTH ? &entry->transform : NULL;
    if (entry < end || !*found)
        return WEIR_OK;
    if (transform_make(source, self->to, self->intent, &entry->transform, error) != WEIR_OK)
        return error->status;
    self->cache_count++;
    uint8_t *copy = malloc(source.size);
    if (!copy)
        return weir_no_memory(error);
    entry->source = (icc){memcpy(copy, source.data, source.size), source.size};
    return WEIR_OK;
}

/* A gray profile says nothing about colours, so they are then taken as sRGB. */
static icc source_of(const weir_work *work, size_t item)
{
    const state *self = weir_stage_state(weir_work_stage(work));
    icc own;
    own.data =
        (uint8_t *)weir_item_attachment(weir_work_input(work, item, 0), WEIR_PROFILE, &own.size);
    icc source = own.data ? own : self->assumed;
    return icc_colors(source) == 1 && weir_work_shape(work, item, 0)->channels > 2 ? self->srgb
                                                                                   : source;
}

/* For items that have the same profile. */
static weir_status launch(weir_work *work, size_t first, size_t count, weir_error *error)
{
    state *self = weir_stage_state(weir_work_stage(work));
    icc source = source_of(work, first);
    const transform *kept;
    transform used;
    pthread_mutex_lock(&self->lock);
    weir_status status = look_up(self, source, &kept, error);
    pthread_mutex_unlock(&self->lock);
    if (status == WEIR_OK && !kept)
        status = transform_make(source, self->to, self->intent, &used, error);
    if (status != WEIR_OK)
        return status;

    weir_memory *table = NULL;
    if (kept)
        used = *kept;
    if (used.table)
        table = (kept ? weir_work_constant : weir_work_upload)(work, used.table, used.table_size);
    if (!kept)
        free(used.table);
    weir_grid grid = tiles_for(work, first, count);
    weir_work_launch(work, "transform", &grid,
                     WEIR_ARGS(WEIR_VALUE_ARG(uint32_t, first), WEIR_VALUE_ARG(uint32_t, used.kind),
                               WEIR_MEMORY_ARG(table)));
    return WEIR_OK;
}

static weir_status enqueue(weir_work *work)
{
    const state *self = weir_stage_state(weir_work_stage(work));
    for (size_t first = 0, end = 0; first < weir_work_count(work); first = end) {
        while (end < weir_work_count(work) &&
               same_icc(source_of(work, end), source_of(work, first)))
            end++;
        weir_error error;
        weir_status status = launch(work, first, end - first, &error);
        for (size_t i = first; i < end; i++) {
            if (status == WEIR_FAILED)
                weir_work_fail(work, i, "its ICC profile is damaged: %s", error.message);
            else if (status != WEIR_OK || !weir_item_attach(weir_work_output(work, i), WEIR_PROFILE,
                                                            self->to.data, self->to.size))
                return weir_no_memory(weir_work_error(work));
        }
    }
    return WEIR_OK;
}

static weir_status shape(const weir_stage *stage, const weir_item *item, const weir_shape *inputs,
                         weir_shape *output, weir_error *error)
{
    (void)item, (void)error;
    const state *self = weir_stage_state(stage);
    output->channels = icc_colors(self->to) + (inputs->channels % 2 == 0);
    return WEIR_OK;
}

/* A name has had the pipeline's folder put before it, like any path. */
static weir_status read_key(const weir_stage *stage, const char *key, icc *read, weir_error *error)
{
    const char *path = weir_key_text(stage, key), *name = basename(path);
    const space *named = space_named(name);
    if (named)
        return (*read = space_profile(named)).data ? WEIR_OK : weir_no_memory(error);
    if (!strchr(name, '.') && access(path, F_OK) != 0)
        return weir_key_error(stage, key, error,
                              "%s must be an .icc file, or one of %s, not \"%s\"", key, SPACE_NAMES,
                              name);
    read->data = (uint8_t *)weir_key_file(stage, key, LARGEST_PROFILE, &read->size, error);
    if (read->data && !icc_colors(*read))
        return weir_key_error(stage, key, error, "%s is no ICC profile for RGB or gray", path);
    return read->data ? WEIR_OK : error->status;
}

/* Damage in the user's own profiles is found now, and not blamed on every picture. */
static weir_status try_key(weir_stage *stage, const char *key, icc source, weir_error *error)
{
    const transform *found;
    weir_error cause;
    weir_status status = look_up(weir_stage_state(stage), source, &found, &cause);
    if (status == WEIR_FAILED)
        return weir_key_error(stage, key, error, "cannot use the profile %s: %s",
                              weir_key_text(stage, key), cause.message);
    return status == WEIR_OK ? WEIR_OK : weir_no_memory(error);
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    state *self = weir_stage_state(stage);
    pthread_mutex_init(&self->lock, NULL);
    self->intent = (uint32_t)weir_key_int(stage, "intent");
    if (!(self->srgb = space_profile(space_named("srgb"))).data)
        return weir_no_memory(error);
    bool ready = read_key(stage, "to", &self->to, error) == WEIR_OK &&
                 read_key(stage, "assume", &self->assumed, error) == WEIR_OK &&
                 try_key(stage, "to", self->srgb, error) == WEIR_OK &&
                 try_key(stage, "assume", self->assumed, error) == WEIR_OK;
    return ready ? WEIR_OK : error->status;
}

static void release(weir_stage *stage)
{
    state *self = weir_stage_state(stage);
    for (size_t i = 0; i < self->cache_count; i++) {
        free(self->cache[i].source.data);
        free(self->cache[i].transform.table);
    }
    free(self->to.data);
    free(self->assumed.data);
    free(self->srgb.data);
    pthread_mutex_destroy(&self->lock);
}

/* Nothing fuses with it: a neighbour that crosses between gray and colour has to drop the old
 * profile before it is read, or the new one after it is attached. */
static const weir_form forms[] = {{.source = lookup_cl tiles_cl profile_cl, .enqueue = enqueue},
                                  {0}};

static const weir_operator profile = {
    .size = sizeof(weir_operator),
    .name = "profile",
    .help = "Convert the colours to another ICC profile, and attach that\n"
            "The source is the picture's own profile, or `assume` if it has none. The names "
            "are " SPACE_NAMES
            ". The result is RGB or gray as `to` is, and alpha is left alone. Profiles "
            "of curves and a matrix, which most are, come within 1 level of Little CMS in 8 bits "
            "and are interpolated finely for 16; others go through a table of 33 a side. Colours "
            "outside the new space are clipped, floats too, unless the two profiles are the same. "
            "A picture with a damaged profile fails. Any other stage that turns colour to gray, or "
            "gray to colour, drops the profile, so put this one first.",
    .params = WEIR_PARAMS(params),
    .map = {.forms = WEIR_FORMS(forms), .shape = shape, .halo = no_halo},
    .state_size = sizeof(state),
    .prepare = prepare,
    .release = release,
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&profile));
