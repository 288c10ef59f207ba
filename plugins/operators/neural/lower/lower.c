/* Going through a graph's nodes. */
#include "lower.h"

typedef struct named {
    const char *name;
    size_t uses;
    bool known;
    value value;
} named;

/* Open addressing, with more room than there are names. */
typedef struct names {
    named *slots;
    size_t room;
} names;

static named *look_up(const names *names, const char *name)
{
    size_t hash = 0;
    for (const char *at = name; *at; at++)
        hash = hash * 131 + (unsigned char)*at;
    named *slot;
    while ((slot = &names->slots[hash++ % names->room])->name && strcmp(slot->name, name) != 0)
        continue;
    slot->name = name;
    return slot;
}

static const operation *find_operation(const char *name)
{
    const operation *families[] = {arithmetic_operations, matrix_operations, sampling_operations,
                                   shape_operations, window_operations};
    for (size_t i = 0; i < COUNT(families); i++)
        for (const operation *operation = families[i]; operation->name; operation++)
            if (strcmp(operation->name, name) == 0)
                return operation;
    return NULL;
}

static bool is_needed(const names *names, const node *node)
{
    bool needed = false;
    for (size_t i = 0; i < node->output_count; i++)
        needed |= look_up(names, node->outputs[i])->uses > 0;
    return needed;
}

static names count_uses(workspace *space, const graph *graph, const char *output)
{
    names names = {.room = graph->constant_count + 2};
    for (size_t i = 0; i < graph->node_count; i++)
        names.room += graph->nodes[i].input_count + graph->nodes[i].output_count;
    names.slots = allocate(space, names.room += names.room / 2, sizeof(named));
    look_up(&names, output)->uses++;
    for (const node *node = graph->nodes + graph->node_count; node-- > graph->nodes;) {
        bool needed = is_needed(&names, node);
        for (size_t i = 0; i < node->input_count && needed; i++)
            look_up(&names, node->inputs[i])->uses += *node->inputs[i] != '\0';
    }
    return names;
}

const char *unsupported_operators(workspace *space, const graph *graph, const char *output)
{
    names names = count_uses(space, graph, output ? output : graph->outputs->name);
    const char *found = ", ";
    for (const node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        if (!find_operation(node->op) && is_needed(&names, node) && strlen(found) < 500 &&
            !strstr(found, format_text(space, ", %s, ", node->op)))
            found = format_text(space, "%s%s, ", found, node->op);
    return found[2] ? format_text(space, "%.*s", (int)strlen(found) - 4, found + 2) : "";
}

void check_graph(workspace *space, const graph *graph, const char *output)
{
    const char *missing = unsupported_operators(space, graph, output);
    if (*missing)
        refuse(space, "it has operators that Weir lacks: %s", missing);
    if (graph->input_count != 1)
        refuse(space, "it has %zu inputs, and only models with one are supported",
               graph->input_count);
    if (graph->inputs->whole)
        refuse(space, "its input is not of floats, which is not supported");
}

static void define(const names *names, const char *name, value given)
{
    named *slot = look_up(names, name);
    given.fresh &= slot->uses == 1;
    slot->value = given;
    slot->known = true;
}

static void lower_node(lowering *self, const names *names)
{
    const node *node = self->node;
    if (!is_needed(names, node))
        return;
    self->inputs = allocate(self->space, node->input_count, sizeof(value *));
    self->outputs = allocate(self->space, node->output_count, sizeof(value));
    for (size_t i = 0; i < node->input_count; i++) {
        const named *given = look_up(names, node->inputs[i]);
        REQUIRE(given->known || !*given->name, "nothing before it gives \"%s\"", given->name);
        self->inputs[i] = *given->name ? &given->value : NULL;
    }
    const operation *operation = find_operation(node->op);
    self->outputs[0] = operation->lower(self, operation);
    for (size_t i = 0; i < node->output_count; i++) {
        size_of(self, &self->outputs[i]);
        if (self->outputs[i].data || self->outputs[i].buffer)
            define(names, node->outputs[i], self->outputs[i]);
        else
            REQUIRE(!look_up(names, node->outputs[i])->uses, "output %zu is not supported", i + 1);
    }
}

/* Says which node a refusal is about. */
static void lower_nodes(lowering *self, const names *names)
{
    workspace *space = self->space;
    jmp_buf outer;
    memcpy(outer, space->escape, sizeof outer);
    if (setjmp(space->escape)) {
        memcpy(space->escape, outer, sizeof outer);
        refuse(space, "%s \"%s\": %s", self->node->op, self->node->name, space->error->message);
    }
    const graph *graph = self->graph;
    for (self->node = graph->nodes; self->node < graph->nodes + graph->node_count; self->node++)
        lower_node(self, names);
    memcpy(space->escape, outer, sizeof outer);
}

static value take_input(lowering *self, const sides *given, bool channels_last)
{
    const graph *graph = self->graph;
    const sides *wanted = &graph->inputs->sides;
    bool fits = wanted->rank == FREE || wanted->rank == given->rank;
    for (int i = 0; i < wanted->rank && fits; i++)
        fits = wanted->of[i] == FREE || wanted->of[i] == given->of[i];
    REQUIRE(fits, "it takes %s, not %s", describe_sides(self->space, wanted),
            describe_sides(self->space, given));
    value made = new_value(self, *given, channels_last ? &(value){.strides = {4, 1, 3, 2}} : NULL);
    made.fresh = false;
    return made;
}

static int64_t work_allowed(workspace *space, const graph *graph)
{
    int64_t held = 0;
    for (size_t i = 0; i < graph->constant_count; i++)
        held += count_values(space, &graph->constants[i].sides);
    for (const node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        for (size_t i = 0; i < node->attribute_count; i++)
            held += count_values(space, &node->attributes[i].numbers.sides);
    return SPARE_WORK + WORK_FOR_EACH * held;
}

network lower_graph(workspace *space, const graph *graph, purpose purpose)
{
    check_graph(space, graph, purpose.output);
    graph = join_activations(space, graph);
    int64_t work_left = work_allowed(space, graph);
    lowering *self = &(lowering){.space = space, .graph = graph, .work_left = &work_left};
    self->network.weights = reserve(space, sizeof(float) * MOST_WEIGHTS);
    self->network.steps = allocate(space, 0, sizeof(step)); /* not NULL, even if none is added */
    add_weights(self, MOST_DEPTH);

    const char *output = purpose.output ? purpose.output : graph->outputs->name;
    names names = count_uses(space, graph, output);
    for (const tensor *at = graph->constants; at < graph->constants + graph->constant_count; at++)
        define(&names, at->name, view_of(at));
    value start = take_input(self, &purpose.input, purpose.channels_last);
    define(&names, graph->inputs->name, start);
    lower_nodes(self, &names);

    const named *result = look_up(&names, output);
    REQUIRE(result->known, "it has no output \"%s\"", output);
    value end = result->value;
    if (end.data || end.offset || !is_dense(&end)) {
        end = new_value(self, end.sides, NULL);
        copy_into(self, end, result->value);
    }
    if (purpose.halved)
        halve(self, &start, &end);
    plan_arena(self, &start, &end);
    return self->network;
}
