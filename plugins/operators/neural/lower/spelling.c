/* Activations that exporters spell out as a product. As one node, each can join the step before it;
 * the nodes that it leaves unused are never lowered. */
#include "lower.h"

enum {
    NEARBY = 12 /* nodes, among which the parts of one activation lie */
};

typedef struct place {
    const graph *graph;
    const node *node;
} place;

static const node *made_by(place at, const char *name, const char *op, size_t inputs)
{
    for (const node *node = at.node; node-- > at.graph->nodes && at.node - node <= NEARBY;)
        if (node->output_count == 1 && !strcmp(node->outputs[0], name))
            return !strcmp(node->op, op) && node->input_count == inputs ? node : NULL;
    return NULL;
}

static bool is_about(const tensor *constant, double number)
{
    value seen = view_of(constant);
    return constant->data && !constant->sides.rank && fabs(element(&seen, 0) / number - 1) < 1e-6;
}

static bool is_number(place at, const char *name, double number)
{
    const node *constant = made_by(at, name, "Constant", 0);
    if (constant)
        return constant->attribute_count == 1 && is_about(&constant->attributes->numbers, number);
    for (size_t i = 0; i < at.graph->constant_count; i++)
        if (!strcmp(at.graph->constants[i].name, name))
            return is_about(&at.graph->constants[i], number);
    return false;
}

/* Whether `gate` is 1 + erf(x / sqrt 2). */
static bool is_gelu_gate(place at, const char *gate, const char *x)
{
    const node *sum = made_by(at, gate, "Add", 2);
    const node *error = sum ? made_by(at, sum->inputs[0], "Erf", 1) : NULL;
    const node *quotient = error ? made_by(at, error->inputs[0], "Div", 2) : NULL;
    return quotient && !strcmp(quotient->inputs[0], x) && is_number(at, sum->inputs[1], 1) &&
           is_number(at, quotient->inputs[1], M_SQRT2);
}

static bool is_hard_swish_gate(const node *gate)
{
    bool has_slope = false, has_usual_rest = true;
    for (const attribute *at = gate->attributes; at < gate->attributes + gate->attribute_count;
         at++) {
        tensor number = at->numbers;
        number.sides.rank -= number.sides.rank == 1 && number.sides.of[0] == 1;
        if (!strcmp(at->name, "alpha"))
            has_slope = is_about(&number, 1.0 / 6);
        else
            has_usual_rest &= is_about(&number, 0.5);
    }
    return has_slope && has_usual_rest;
}

/* What a product comes to, and of what; or NULL. */
static const char *recognise(place at, const char *const **argument)
{
    const char *const *factors = *argument = at.node->inputs;
    const node *gate = made_by(at, factors[1], "Sigmoid", 1);
    if (gate && !strcmp(gate->inputs[0], factors[0]))
        return "Swish";
    gate = made_by(at, factors[1], "HardSigmoid", 1);
    if (gate && !strcmp(gate->inputs[0], factors[0]) && is_hard_swish_gate(gate))
        return "HardSwish";
    const node *product = made_by(at, factors[0], "Mul", 2);
    if (!product || !is_gelu_gate(at, product->inputs[1], product->inputs[0]))
        return NULL;
    *argument = product->inputs;
    return is_number(at, factors[1], 0.5) ? "Gelu" : NULL;
}

const graph *join_activations(workspace *space, const graph *given)
{
    graph *made = memcpy(allocate(space, 1, sizeof *made), given, sizeof *made);
    made->nodes = allocate(space, given->node_count, sizeof(node));
    for (size_t i = 0; i < given->node_count; i++) {
        node *own = memcpy(&made->nodes[i], &given->nodes[i], sizeof *own);
        const char *const *argument;
        const char *op = !strcmp(own->op, "Mul") && own->input_count == 2
                             ? recognise((place){given, &given->nodes[i]}, &argument)
                             : NULL;
        if (op)
            *own = (node){op, own->name, argument, own->outputs, 1, own->output_count, NULL, 0};
    }
    return made;
}
