/* Writing a step's OpenCL C: constants, the fused fragments, and the kernels that call them. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "plan/variant.h"

#include "arithmetic.cl.h"
#include "hooks.cl.h"
#include "lanes.cl.h"
#include "pointwise_cpu.cl.h"
#include "pointwise_gpu.cl.h"
#include "prelude.cl.h"
#include "settle.cl.h"
#include "wide.cl.h"

/* One pixel's stages depend on each other, and a CPU looks only so far ahead for other work. So it
 * takes a long run in passes of this many stages, each over a span that stays in its cache. */
enum {
    STAGES_IN_A_PASS = 2
};

/* The plan's choice, as a power of two, if that is in the range that suits this kernel. */
static uint32_t chosen(const plan *plan, const char *key, uint32_t least, uint32_t most,
                       uint32_t usual)
{
    int64_t value = plan_setting(plan, NULL, key)->integer;
    return value < least || value > most ? usual : 1U << (31 - __builtin_clz((uint32_t)value));
}

static bool takes_any_lanes(const step *step)
{
    bool all = !step->map;
    for (size_t i = 0; i < step->stage_count && all; i++) {
        const weir_pointwise *pointwise = &operator_of(step->stages[i])->pointwise;
        all = pointwise->any_lanes && !pointwise->branches;
    }
    return all;
}

kernel_layout step_layout(const plan *plan, const step *step)
{
    const weir_device_info *device = &step->place.device->info;
    if (device->type == WEIR_CPU && step->kind == STEP_KERNEL) {
        bool in_passes = step->stage_count > 2 * (size_t)STAGES_IN_A_PASS;
        return (kernel_layout){
            .lanes = step->place.form && step->place.form->scalar ? 1 : 8,
            .group_size = 1,
            .span = in_passes ? chosen(plan, "span", 256, 4096, 1024)
                              : chosen(plan, "span", 256, 1 << 20, 32768),
            .pass_length = in_passes ? STAGES_IN_A_PASS : step->stage_count,
            .is_wide = takes_any_lanes(step),
        };
    }
    /* A short run waits on memory, and wants wide loads; a long one wants short code. */
    return (kernel_layout){
        .lanes = 1,
        .group_size = MAX(MIN(chosen(plan, "work_group", 1, 256, 128), device->max_group_size), 1),
        .span = chosen(plan, "span", 4, 16, step->stage_count <= 8 ? 16 : 4),
        .pass_length = step->stage_count,
    };
}

/* Floats go in as their bits: no rounding, and no locale. */
static void add_constant(text *out, const setting *setting)
{
    float real = (float)setting->real;
    uint32_t bits;
    memcpy(&bits, &real, sizeof bits);
    if (setting->param->type == WEIR_FLOAT)
        text_format(out, "as_float(0x%08xu)", bits);
    else if (setting->param->type == WEIR_COLOR)
        text_format(out, "0x%08xu", (uint32_t)setting->integer);
    else
        text_format(out, "(%lld)", (long long)setting->integer);
}

static void define_format(text *out, const char *name, uint32_t channels, weir_sample sample)
{
    text_format(out, "#define %s_CHANNELS %u\n#define %s_SAMPLE %d\n", name, channels, name,
                (int)sample);
}

static void add_preamble(text *out, const plan *plan, const step *step, const signature *signature)
{
    kernel_layout layout = step_layout(plan, step);
    text_format(out, "#define CPU %d\n#define LANES %u\n#define PORTS %zu\n",
                step->place.device->info.type == WEIR_CPU, layout.lanes, step->input_count);
    for (size_t port = 0; port < step->input_count; port++) {
        char name[] = "INPUT0";
        name[5] = (char)('0' + port);
        define_format(out, name, signature->inputs[port].channels, signature->inputs[port].sample);
    }
    define_format(out, "OUTPUT", signature->output.channels, signature->output.sample);
    text_add(out, prelude_cl);
    text_add(out, settle_cl);
    text_add(out, lanes_cl);
    text_add(out, arithmetic_cl);
    if (layout.lanes > 1) { /* again for fragments that run lane by lane */
        text_add(out, "#define real float\n");
        text_add(out, arithmetic_cl);
        text_add(out, "#undef real\n");
    }
    if (layout.is_wide) {
        text_format(out, "#define IN_PASSES %d\n", layout.pass_length < step->stage_count);
        text_add(out, wide_cl "#ifdef WIDE_LANES\n" settle_cl arithmetic_cl "#endif\n");
    }
}

static const char *fragment_source(const weir_stage *stage)
{
    return stage->source ? stage->source : operator_of(stage)->pointwise.source;
}

/* Stages with the same source share one function, named after the first of them. */
static size_t fragment_number(const step *step, size_t position)
{
    const char *source = fragment_source(step->stages[position]);
    size_t first = 0;
    while (step->stages[first] == step->map ||
           strcmp(fragment_source(step->stages[first]), source) != 0)
        first++;
    return first;
}

static void add_fragments(text *out, const step *step, bool is_wide)
{
    for (size_t i = 0; i < step->stage_count; i++) {
        const weir_stage *stage = step->stages[i];
        if (stage == step->map || fragment_number(step, i) != i)
            continue;
        text_format(out, "#define apply FRAGMENT fragment_%zu\n", i);
        bool branches = operator_of(stage)->pointwise.branches;
        text_add(out, branches ? "#define real float\n#define pixel lane_pixel\n" : "");
        text_add(out, fragment_source(stage));
        text_add(out, "\n#undef apply\n");
        text_add(out, is_wide ? "" : "#undef real\n#undef pixel\n");
    }
    text_add(out, "#line 1 \"(generated)\"\n");
}

/* Follows the format and the place in the tables from one stage to the next. */
typedef struct cursor {
    const plan *plan;
    const step *step;
    size_t position, table_offset;
    weir_shape shape;
} cursor;

static void add_call(text *out, cursor *at)
{
    const weir_stage *stage = at->step->stages[at->position];
    const weir_pointwise *pointwise = &operator_of(stage)->pointwise;
    weir_sample before = at->shape.sample;
    fragment_format(stage, &at->shape);
    weir_range range = before == at->shape.sample ? pointwise->range : WEIR_UNBOUNDED;

    text_format(out, "    STAGE(%d, %u, %d, %d%s, %d, %s(fragment_%zu(q", (int)before,
                at->shape.channels, (int)at->shape.sample, (int)range,
                at->position + 1 == at->step->stage_count ? " + THEN_STORED" : "",
                pointwise->writes_alpha, pointwise->branches ? "EACH_LANE" : "ALL_LANES",
                fragment_number(at->step, at->position));
    for (size_t i = 0; i < stage->op->param_count; i++) {
        if (param_is_number(&stage->op->params[i])) {
            text_add(out, ", ");
            add_constant(out, plan_setting(at->plan, stage, stage->op->params[i].name));
        }
    }
    if (stage->table)
        text_format(out, ", tables + %zu", at->table_offset);
    text_add(out, ")));\n");
    at->table_offset += stage->table_count;
}

/* The body of a function that applies up to `count` stages, stopping at the map. */
static void add_calls(text *out, cursor *at, size_t count)
{
    text_add(out, "(pixel *p, global const float *tables)\n{\n");
    for (; count-- && at->position < at->step->stage_count &&
           at->step->stages[at->position] != at->step->map;
         at->position++)
        add_call(out, at);
    text_add(out, "}\n");
}

static void add_pointwise(text *out, cursor *at)
{
    bool cpu = at->step->place.device->info.type == WEIR_CPU;
    kernel_layout layout = step_layout(at->plan, at->step);
    size_t passes = divide_up(at->step->stage_count, MAX(layout.pass_length, 1));
    for (size_t pass = 0; pass < passes; pass++) {
        text_format(out, "INLINE void pass_%zu", pass);
        add_calls(out, at, layout.pass_length);
    }
    text_format(out, "#define SPAN %u\n#define PASSES %zu\n#define EACH_PASS(RUN)", layout.span,
                passes);
    for (size_t pass = 0; pass < passes; pass++)
        text_format(out, " RUN(pass_%zu)", pass);
    text_add(out, "\n");
    text_add(out, cpu ? pointwise_cpu_cl : pointwise_gpu_cl);
}

/* Only the keys that the source mentions, so that the others never cause a compile. */
static void define_keys(text *out, const plan *plan, const weir_stage *stage, const char *source)
{
    for (size_t i = 0; i < stage->op->param_count; i++) {
        const weir_param *param = &stage->op->params[i];
        char name[96] = "KEY_";
        for (size_t c = 0; param->name[c] && c < sizeof name - 5; c++)
            name[4 + c] = ascii_upper(param->name[c]);
        if (param_is_number(param) && strstr(source, name)) {
            text_format(out, "#define %s ", name);
            add_constant(out, plan_setting(plan, stage, param->name));
            text_add(out, "\n");
        }
    }
}

static void add_map(text *out, cursor *at, const format *result)
{
    const weir_stage *map = at->step->map;
    text_add(out, "INLINE void after_load");
    add_calls(out, at, SIZE_MAX);
    text_format(out, "#define FUSED_LOAD %d\n", at->position > 0);
    define_format(out, "LOADED", at->shape.channels, at->shape.sample);
    define_format(out, "RESULT", result->channels, result->sample);

    at->position++;
    at->table_offset += map->table_count;
    at->shape = weir_image_shape(1, 1, result->channels, result->sample);
    text_format(out, "#define FUSED_STORE %d\n", at->position < at->step->stage_count);
    text_add(out, "INLINE void before_store");
    add_calls(out, at, SIZE_MAX);

    const char *source = map->source ? map->source : at->step->place.form->source;
    define_keys(out, at->plan, map, source);
    text_format(out, "#define MAP_TILE_WIDTH %d\n", MAP_TILE_WIDTH);
    text_add(out, hooks_cl);
    text_add(out, source);
}

char *generate_source(const plan *plan, const step *step, const signature *signature)
{
    text out = {0};
    add_preamble(&out, plan, step, signature);
    if (signature->codec) {
        text_add(&out, step->kind == STEP_DECODE ? signature->codec->decode_kernels
                                                 : signature->codec->encode_kernels);
        return text_finish(&out);
    }
    if (step->kind == STEP_HOST || step->kind == STEP_REDUCE) {
        const weir_stage *stage = step->stages[0];
        const char *source = stage->source ? stage->source : operator_of(stage)->kernels;
        define_keys(&out, plan, stage, source);
        text_add(&out, source);
        return text_finish(&out);
    }
    add_fragments(&out, step, step_layout(plan, step).is_wide);
    const format *first = &signature->inputs[0];
    cursor at = {plan, step, .shape = weir_image_shape(1, 1, first->channels, first->sample)};
    if (step->map)
        add_map(&out, &at, &signature->result);
    else
        add_pointwise(&out, &at);
    return text_finish(&out);
}
