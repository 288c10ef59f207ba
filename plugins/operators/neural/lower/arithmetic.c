/* Operators that go value by value, reductions, and the normalisations that are made of them. */
#include "lower.h"

/* The operand whose order in memory a result should keep. */
static const value *leader(const lowering *self, const value *a, const value *b)
{
    return a->data || (!b->data && size_of(self, b) > size_of(self, a)) ? b : a;
}

value combine(lowering *self, uint32_t mode, value a, value b)
{
    sides sides = common_sides(self, &a.sides, &b.sides);
    const value *like = leader(self, &a, &b);
    bool keeps_order = size_of(self, like) == count_values(self->space, &sides);
    a = broadcast(self, a, &sides);
    b = broadcast(self, b, &sides);
    if (a.data && b.data)
        return fold_combination(self, mode, a, b);
    if (fuse(self, mode, &a, &b))
        return a;
    if (fuse(self, mode, &b, &a))
        return b;
    value made = new_value(self, sides, keeps_order ? like : NULL);
    layer *layer = add_step(self, "combine", &made, &a, &b, NULL);
    layer->mode = mode;
    simplify(layer, false);
    return made;
}

value activate(lowering *self, value from, uint32_t activation, double alpha, double beta)
{
    if (from.data && fold_activation(self, &from, activation, alpha, beta))
        return from;
    if (!open_step(self, &from)) {
        value copy = new_value(self, from.sides, &from);
        copy_into(self, copy, from);
        from = copy;
    }
    layer *layer = &self->network.steps[self->buffers[from.buffer].last_write].layer;
    layer->activation = activation;
    layer->alpha = (float)alpha;
    layer->beta = (float)beta;
    return from;
}

/* One axis at a time, and those that lie together as one. */
value reduce(lowering *self, value from, unsigned axes, uint32_t mode)
{
    for (int axis = from.sides.rank; axis-- > 0;) {
        if (!(axes >> axis & 1) || from.sides.of[axis] == 1)
            continue;
        REQUIRE(size_of(self, &from), "a tensor is empty, which is not supported");
        if (from.data) {
            from = fold_reduction(self, from, axis, mode);
            continue;
        }
        int64_t length = 1, stride = from.strides[axis];
        for (int i = axis; i >= 0 && axes >> i & 1 && from.strides[i] == stride * length; i--) {
            length *= from.sides.of[i];
            from.sides.of[i] = 1;
        }
        value made = new_value(self, from.sides, &from);
        layer *layer = add_step(self, "reduce", &made, &from, NULL, NULL);
        layer->mode = mode;
        layer->length = (uint32_t)length;
        layer->step_a = (int)stride;
        simplify(layer, false);
        from = made;
    }
    return from;
}

static value shared(value from)
{
    from.fresh = false;
    return from;
}

/* Lines a value up with the axes of another from `axis` on, rather than with its last ones. */
static value from_axis(const lowering *self, value from, int axis, int rank)
{
    while (from.sides.rank < rank - axis)
        from = insert_axis(self, from, from.sides.rank);
    return from;
}

static LOWER(lower_combination)
{
    value result = input_of(self, 0);
    int rank = result.sides.rank;
    for (size_t i = 1; i < self->node->input_count; i++) {
        value next = input_of(self, i);
        if (self->graph->opset < 7 && find_attribute(self, "axis"))
            next = from_axis(self, next, axis_of(self, number_of(self, "axis", 0), rank), rank);
        else if (self->graph->opset < 7 && operation->code == SLOPE)
            next = from_axis(self, next, 1, rank);
        bool squares =
            operation->code == POWER && next.data && !next.sides.rank && element(&next, 0) == 2;
        result = squares ? combine(self, MULTIPLY, shared(result), shared(result))
                         : combine(self, operation->code, result, next);
    }
    return result;
}

static LOWER(lower_where)
{
    value a = input_of(self, 0), b = input_of(self, 1), c = input_of(self, 2);
    sides sides = common_sides(self, &b.sides, &c.sides);
    sides = common_sides(self, &a.sides, &sides);
    a = broadcast(self, a, &sides), b = broadcast(self, b, &sides), c = broadcast(self, c, &sides);
    if (a.data && b.data && c.data) {
        value made = new_constant(self, sides, b.whole);
        for (int64_t i = 0, count = size_of(self, &made); i < count; i++)
            set_element(&made, i, element(element(&a, i) != 0 ? &b : &c, i));
        return made;
    }
    value made = new_value(self, sides, NULL);
    layer *layer = add_step(self, "combine", &made, &a, &b, &c);
    layer->mode = CHOOSE;
    simplify(layer, false);
    return made;
}

static LOWER(lower_activation)
{
    uint32_t code = operation->code;
    double alpha = number_of(self, "alpha", code == LEAKY ? 0.01 : code == HARD_SIGMOID ? 0.2 : 1);
    REQUIRE(strcmp(text_of(self, "approximate", "none"), "none") == 0,
            "only the exact form is supported");
    return activate(self, input_of(self, 0), code, alpha, number_of(self, "beta", 0.5));
}

static LOWER(lower_not)
{
    return combine(self, EQUAL, input_of(self, 0), scalar(self, 0));
}

/* Without fmod, the result has the sign of the divisor. */
static LOWER(lower_modulus)
{
    value divisor = shared(input_of(self, 1));
    value made = combine(self, REMAINDER, input_of(self, 0), divisor);
    return integer_of(self, "fmod", 0)
               ? made
               : combine(self, REMAINDER, combine(self, ADD, made, divisor), divisor);
}

static LOWER(lower_relu)
{
    return activate(self, input_of(self, 0), CLIP, 0, INFINITY);
}

static LOWER(lower_clip)
{
    list low = list_of(self, "min", 1), high = list_of(self, "max", 2);
    return activate(self, input_of(self, 0), CLIP, low.count > 0 ? low.of[0] : -INFINITY,
                    high.count > 0 ? high.of[0] : INFINITY);
}

static LOWER(lower_reduction)
{
    value from = input_of(self, 0);
    list given = list_of(self, "axes", 1);
    unsigned axes = given.count > 0 || integer_of(self, "noop_with_empty_axes", 0) ? 0 : ~0U;
    for (int i = 0; i < given.count; i++)
        axes |= 1U << axis_of(self, given.of[i], from.sides.rank);
    value made = reduce(self, from, axes, operation->code);
    for (int axis = made.sides.rank; axis-- > 0;)
        if (axes >> axis & 1 && !integer_of(self, "keepdims", 1))
            made = remove_axis(made, axis);
    return made;
}

static LOWER(lower_global_pool)
{
    return reduce(self, input_of(self, 0), ~3U, operation->code);
}

/* Before opset 13, the axes after the one that is named count too. */
static LOWER(lower_softmax)
{
    value from = shared(input_of(self, 0));
    bool old = self->graph->opset < 13;
    int axis = axis_of(self, number_of(self, "axis", old ? 1 : -1), from.sides.rank);
    unsigned axes = (old ? ~0U : 1U) << axis;
    value lowered = combine(self, SUBTRACT, from, reduce(self, from, axes, GREATEST));
    lowered.fresh &= operation->code != LOG;
    value raised = shared(activate(self, lowered, EXP, 0, 0)),
          sum = reduce(self, raised, axes, ADD);
    return operation->code == LOG ? combine(self, SUBTRACT, lowered, activate(self, sum, LOG, 0, 0))
                                  : combine(self, DIVIDE, raised, sum);
}

static LOWER(lower_layer_norm)
{
    value from = shared(input_of(self, 0));
    unsigned axes = ~0U << axis_of(self, number_of(self, "axis", -1), from.sides.rank);
    value mean = shared(reduce(self, from, axes, AVERAGE));
    value centred = shared(combine(self, SUBTRACT, from, mean));
    value variance = reduce(self, combine(self, MULTIPLY, centred, centred), axes, AVERAGE);
    variance = combine(self, ADD, variance, scalar(self, number_of(self, "epsilon", 1e-5)));
    value inverse = shared(activate(self, activate(self, variance, ROOT, 0, 0), RECIPROCAL, 0, 0));
    const value others[] = {mean, inverse};
    for (size_t i = 1; i < MIN(self->node->output_count, 3); i++)
        self->outputs[i] = others[i - 1];
    value made =
        combine(self, MULTIPLY, combine(self, MULTIPLY, centred, inverse), input_of(self, 1));
    return optional_input(self, 2) ? combine(self, ADD, made, input_of(self, 2)) : made;
}

/* A scale and a shift, which a convolution before it takes into its weights. */
static LOWER(lower_batch_norm)
{
    REQUIRE(!integer_of(self, "training_mode", 0), "training is not supported");
    value from = input_of(self, 0);
    value variance =
        combine(self, ADD, input_of(self, 4), scalar(self, number_of(self, "epsilon", 1e-5)));
    value scale =
        shared(combine(self, DIVIDE, input_of(self, 1), activate(self, variance, ROOT, 0, 0)));
    value shift = combine(self, SUBTRACT, input_of(self, 2),
                          combine(self, MULTIPLY, input_of(self, 3), scale));
    int rank = from.sides.rank;
    from = combine(self, MULTIPLY, from, from_axis(self, scale, 1, rank));
    return combine(self, ADD, from, from_axis(self, shift, 1, rank));
}

const operation arithmetic_operations[] = {
    {"Abs", lower_activation, ABSOLUTE},
    {"Add", lower_combination, ADD},
    {"And", lower_combination, LEAST},
    {"BatchNormalization", lower_batch_norm, 0},
    {"Ceil", lower_activation, CEILING},
    {"Clip", lower_clip, 0},
    {"Div", lower_combination, DIVIDE},
    {"Elu", lower_activation, ELU},
    {"Equal", lower_combination, EQUAL},
    {"Erf", lower_activation, ERF},
    {"Exp", lower_activation, EXP},
    {"Floor", lower_activation, FLOOR},
    {"Gelu", lower_activation, GELU},
    {"GlobalAveragePool", lower_global_pool, AVERAGE},
    {"GlobalMaxPool", lower_global_pool, GREATEST},
    {"Greater", lower_combination, GREATER},
    {"GreaterOrEqual", lower_combination, NOT_LESS},
    {"HardSigmoid", lower_activation, HARD_SIGMOID},
    {"HardSwish", lower_activation, HARD_SWISH},
    {"IsNaN", lower_activation, IS_NAN},
    {"LayerNormalization", lower_layer_norm, 0},
    {"LeakyRelu", lower_activation, LEAKY},
    {"Less", lower_combination, LESS},
    {"LessOrEqual", lower_combination, NOT_GREATER},
    {"Log", lower_activation, LOG},
    {"LogSoftmax", lower_softmax, LOG},
    {"Max", lower_combination, GREATEST},
    {"Min", lower_combination, LEAST},
    {"Mod", lower_modulus, 0},
    {"Mul", lower_combination, MULTIPLY},
    {"Neg", lower_activation, NEGATE},
    {"Not", lower_not, 0},
    {"Or", lower_combination, GREATEST},
    {"Pow", lower_combination, POWER},
    {"PRelu", lower_combination, SLOPE},
    {"Reciprocal", lower_activation, RECIPROCAL},
    {"ReduceMax", lower_reduction, GREATEST},
    {"ReduceMean", lower_reduction, AVERAGE},
    {"ReduceProd", lower_reduction, MULTIPLY},
    {"ReduceSum", lower_reduction, ADD},
    {"Relu", lower_relu, 0},
    {"Sigmoid", lower_activation, SIGMOID},
    {"Softmax", lower_softmax, IDENTITY},
    {"Softplus", lower_activation, SOFTPLUS},
    {"Sqrt", lower_activation, ROOT},
    {"Sub", lower_combination, SUBTRACT},
    {"Sum", lower_combination, ADD},
    {"Swish", lower_activation, SWISH},
    {"Tanh", lower_activation, TANH},
    {"Where", lower_where, 0},
    {0},
};
