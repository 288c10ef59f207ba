/* What there is to choose for a pipeline on this machine. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/machine.h"
#include "base/memory.h"
#include "host/engine.h"
#include "tune/tune.h"

enum {
    MOST_ALLELES = 64
};

/* Running out of memory sticks. */
typedef struct finder {
    const graph *graph;
    genes *genes;
    const weir_stage *stage; /* whose key the latest gene is; NULL for [pipeline] */
    const setting *setting;
    bool is_open; /* that gene takes values */
    bool failed;
} finder;

/* Makes none for a key that the user has given. */
static bool begin_gene(finder *self, const weir_stage *stage, const char *key)
{
    self->stage = stage;
    self->setting = keys_find(stage ? &stage->keys : &self->graph->settings, key);
    self->is_open = self->setting->param && self->setting->param->tunable && !self->setting->entry;
    if (self->is_open && !APPEND(self->genes->list, self->genes->count)) {
        self->is_open = false;
        self->failed = true;
    }
    return self->is_open;
}

static void add_text(finder *self, const char *value, int length)
{
    gene *last = self->is_open ? &self->genes->list[self->genes->count - 1] : NULL;
    if (!last || last->count == MOST_ALLELES)
        return;
    char **slot = APPEND(last->choices, last->count);
    if (slot)
        *slot = format_string("%s.%s=%.*s", self->stage ? weir_stage_name(self->stage) : "pipeline",
                              self->setting->param->name, length, value);
    self->failed |= !slot || !*slot;
}

static void add_words(finder *self, const char *list)
{
    for (size_t length; *list; list += length + (list[length] == ','))
        add_text(self, list, (int)(length = strcspn(list, ",")));
}

static void add_number(finder *self, long long number)
{
    char digits[24];
    add_text(self, digits, snprintf(digits, sizeof digits, "%lld", number));
}

static void add_devices(finder *self, uint32_t devices)
{
    for (size_t i = 0; i < MAX_DEVICES; i++)
        if (devices >> i & 1)
            add_number(self, (long long)i);
}

static void add_device_list(finder *self, uint32_t devices)
{
    char list[3 * MAX_DEVICES + 1];
    int length = 0;
    for (unsigned i = 0; i < MAX_DEVICES; i++)
        if (devices >> i & 1)
            length += sprintf(list + length, "%u,", i);
    add_text(self, list, length - 1);
}

static void find_placements(finder *self, const selection *selected, bool may_choose)
{
    genes *genes = self->genes;
    uint32_t devices = selected->candidates;
    if (!may_choose || __builtin_popcount(devices) < 2 || !begin_gene(self, NULL, "device")) {
        self->failed |= !APPEND(genes->list, genes->count);
        return;
    }
    genes->devices = (size_t)__builtin_popcount(devices);
    genes->usual_device = (size_t)__builtin_popcount(devices & (2 * selected->devices - 1));
    add_devices(self, devices);
    add_device_list(self, devices);
    for (size_t i = 0; i < self->graph->stage_count; i++) {
        const weir_stage *stage = self->graph->stages[i];
        if (stage_has_kernels(stage) && !stage->contract && begin_gene(self, stage, "device")) {
            add_devices(self, devices);
            genes->placements++;
        }
    }
}

/* Of an operator's own: every choice, or the powers of two within its range. */
static void add_range(finder *self, const weir_param *param)
{
    if (param->type == WEIR_CHOICE || param->type == WEIR_BOOL) {
        add_words(self, param->type == WEIR_BOOL ? "no,yes" : param->choices);
        return;
    }
    for (int64_t value = 1; (double)value <= param->max && value < INT32_MAX; value *= 2)
        if ((double)value >= param->min && value != self->setting->integer)
            add_number(self, value);
}

static void find_stage_genes(finder *self, const weir_stage *stage, uint32_t types)
{
    bool has_codec = stage_codec_side(stage) == WEIR_SIDE_AUTO;
    if (has_codec && begin_gene(self, stage, codec_key(stage))) {
        add_words(self, types & ~WEIR_CPU ? "host" : "");
        add_words(self, types & ~WEIR_GPU ? "device" : "");
    }
    for (size_t i = 0; i < stage->op->param_count; i++) {
        const weir_param *param = &stage->op->params[i];
        if (!same_name(param->name, codec_key(stage)) && begin_gene(self, stage, param->name))
            add_range(self, param);
    }
}

static void add_thread_counts(finder *self)
{
    size_t cores = usable_cores(), last = 0;
    size_t counts[] = {cores / 2, cores, cores * 3 / 2, 2 * cores, 3 * cores};
    for (size_t i = 0; i < LENGTH(counts); last = counts[i++])
        if (counts[i] > last && counts[i] <= MOST_JOBS)
            add_number(self, (long long)counts[i]);
}

static void find_plan_genes(finder *self, const weir_plan_options *options, uint32_t types)
{
    size_t kernels = 0, pointwise = 0;
    bool is_whole = true; /* a rehearsal leaves out a video's threads */
    for (size_t i = 0; i < self->graph->stage_count; i++) {
        const weir_sink *sink = &operator_of(self->graph->stages[i])->sink;
        is_whole &= !sink->draft || sink->encoding;
        kernels += stage_has_kernels(self->graph->stages[i]);
        pointwise += self->graph->stages[i]->op->role == ROLE_POINTWISE;
    }
    if (!options->batch && !keys_find(&self->graph->settings, "batch")->entry &&
        begin_gene(self, NULL, "batch_bytes"))
        add_words(self, "512K,1M,2M,8M,16M,32M");
    if (is_whole && begin_gene(self, NULL, "jobs"))
        add_thread_counts(self);
    if (!options->no_fuse && pointwise && kernels > 1 && begin_gene(self, NULL, "fuse"))
        add_words(self, "no");
    if (pointwise && types & ~WEIR_CPU && begin_gene(self, NULL, "work_group"))
        add_words(self, "32,64,256");
    if (pointwise && begin_gene(self, NULL, "span")) {
        add_words(self, types & ~WEIR_CPU ? "4,8,16" : "");
        add_words(self, types & WEIR_CPU ? "512,4096,262144" : "");
    }
}

weir_status genes_find(const graph *graph, const selection *selected,
                       const weir_plan_options *options, genes *genes, weir_error *error)
{
    finder self = {graph, genes, .stage = NULL};
    uint32_t types = 0;
    for (size_t i = 0; i < MAX_DEVICES; i++)
        types |= selected->candidates >> i & 1 ? graph->engine->devices.devices[i].info.type : 0;
    find_placements(&self, selected, selected->is_auto && !options->device);
    for (size_t i = 0; i < graph->stage_count; i++)
        if (!graph->stages[i]->contract)
            find_stage_genes(&self, graph->stages[i], types);
    find_plan_genes(&self, options, types);
    return self.failed ? weir_no_memory(error) : WEIR_OK;
}

void genes_free(genes *genes)
{
    for (gene *gene = genes->list; gene < genes->list + genes->count; gene++) {
        while (gene->count)
            free(gene->choices[--gene->count]);
        free(gene->choices);
    }
    free(genes->list);
}
