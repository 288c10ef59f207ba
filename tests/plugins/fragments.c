/* Pointwise operators that use what the shipped ones do not. */
#include <stdio.h>
#include <stdlib.h>

#include <weir/operator.h>

/* Branches, on the position. */
static const weir_operator checker = {
    .size = sizeof(weir_operator),
    .name = "checker",
    .pointwise = {.source = "void apply(pixel *p) {\n"
                            "    if (((int)p->x + (int)p->y) % 2) p->r = p->width - p->x;\n"
                            "    else if (p->g > 100.0f) p->b = p->height - p->y;\n"
                            "}\n",
                  .channels = WEIR_RGB,
                  .branches = true},
};

/* Uses the position and the engine's arithmetic, at any width. */
static const weir_operator ramp = {
    .size = sizeof(weir_operator),
    .name = "ramp",
    .pointwise = {.source = "void apply(pixel *p) {\n"
                            "    p->g = weir_sqrt(p->g * p->x) + p->height - p->y;\n"
                            "}\n",
                  .channels = WEIR_RGB,
                  .any_lanes = true},
};

static const weir_param rotate_params[] = {{.name = "by", .type = WEIR_INT, .fallback = "1"}, {0}};

static weir_status make_rotation(weir_stage *stage, weir_error *error)
{
    float table[256];
    for (int i = 0; i < 256; i++)
        table[i] = (float)((i + weir_key_int(stage, "by")) % 256);
    return weir_stage_set_table(stage, table, 256) ? WEIR_OK : weir_no_memory(error);
}

/* Looks red up in a table from the host. */
static const weir_operator rotate_red = {
    .size = sizeof(weir_operator),
    .name = "rotate_red",
    .params = WEIR_PARAMS(rotate_params),
    .pointwise = {.source = "void apply(pixel *p, int by, global const float *table) {\n"
                            "    p->r = table[(int)p->r];\n"
                            "}\n",
                  .channels = WEIR_RGB,
                  .branches = true},
    .prepare = make_rotation,
};

static const weir_param retype_params[] = {
    {.name = "to", .type = WEIR_CHOICE, .choices = "u8,u16,f32"},
    {0},
};

static void change_type(const weir_stage *stage, weir_shape *shape)
{
    shape->sample = (weir_sample)weir_key_int(stage, "to");
}

/* Changes the sample type. */
static const weir_operator retype = {
    .size = sizeof(weir_operator),
    .name = "retype",
    .params = WEIR_PARAMS(retype_params),
    .pointwise = {.source = "void apply(pixel *p, int to) {\n"
                            "    float scale = p->out_max * (p->max == 1.0f ? 1.0f :\n"
                            "        p->max == 255.0f ? 0x1.010102p-8f : 0x1.0001p-16f);\n"
                            "    p->r *= scale, p->g *= scale, p->b *= scale, p->a *= scale;\n"
                            "}\n",
                  .writes_alpha = true,
                  .format = change_type},
};

static const weir_param statements_params[] = {
    {.name = "code", .type = WEIR_TEXT, .help = "OpenCL C", .required = true},
    {.name = "param.", .type = WEIR_FLOAT},
    {0},
};

static weir_status wrap_statements(weir_stage *stage, weir_error *error)
{
    char source[4096], *line = weir_key_line_directive(stage, "code");
    const char *param = weir_key_in_family(stage, "param.", 0);
    snprintf(source, sizeof source, "void apply(pixel *p) { float %s = %d;%s%s\n}\n",
             param ? param + 6 : "unused", param ? (int)weir_key_float(stage, param) : 0,
             line ? line : "", weir_key_text(stage, "code"));
    free(line);
    return weir_stage_set_source(stage, source) ? WEIR_OK : weir_no_memory(error);
}

/* Its source comes from the pipeline's file. */
static const weir_operator statements = {
    .size = sizeof(weir_operator),
    .name = "statements",
    .params = WEIR_PARAMS(statements_params),
    .pointwise = {.source = "", .branches = true},
    .prepare = wrap_statements,
};

/* Three of the engine's functions in the first row, and the other three below. */
static const weir_operator arithmetic = {
    .size = sizeof(weir_operator),
    .name = "arithmetic",
    .pointwise = {.source = "void apply(pixel *p) {\n"
                            "    real x = p->r, y = p->g, n = p->b;\n"
                            "    p->r = p->y == 0.0f ? weir_reciprocal(x) : weir_log2(x);\n"
                            "    p->g = p->y == 0.0f ? weir_divide(x, y) : weir_exp2(n * 64.0f);\n"
                            "    p->b = p->y == 0.0f ? weir_sqrt(x) : weir_pow(x, n);\n"
                            "}\n"},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&checker, &ramp, &rotate_red, &retype, &statements,
                                        &arithmetic));
