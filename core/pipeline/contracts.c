/* Turning `require` and `ensure` into stages of the operator `contract`, which knows what they
 * mean. Each bears the name of the stage that carries it, so that a failure is charged there. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "pipeline/graph.h"

static const char contract_operator[] = "contract";

bool is_contract(const weir_stage *stage)
{
    return strcmp(operator_of(stage)->name, contract_operator) == 0;
}

/* A new stage that checks what `from` gives. Nothing takes from it yet. */
static weir_status add_check(weir_stage *carrier, const entry *clause, weir_stage *from,
                             weir_stage **added, weir_error *error)
{
    graph *graph = carrier->graph;
    contract *own = calloc(1, sizeof *own);
    if (!own)
        return weir_no_memory(error);
    own->next = graph->contracts;
    graph->contracts = own;
    if (!(own->label = format_string("%s.%s", weir_stage_name(carrier), clause->key)))
        return weir_no_memory(error);
    own->section = (section){carrier->section->name, clause->line, own->entries, 2};
    own->entries[0] = *clause;
    own->entries[1] = (entry){"op", (char *)contract_operator, clause->line, clause->line};
    const entry *device = section_find(carrier->section, "device");
    if (device && !same_name(device->value, "host"))
        own->entries[own->section.entry_count++] = *device;

    TRY(graph_add_stage(graph, &own->section, error));
    *added = graph->stages[graph->stage_count - 1];
    (*added)->contract = own;
    (*added)->inputs[0] = from;
    (*added)->gives = from->gives;
    (*added)->consumer_count = 1;
    return WEIR_OK;
}

static weir_status check_inputs(weir_stage *stage, const entry *clause, weir_error *error)
{
    for (size_t port = 0; port < stage->op->port_count; port++)
        TRY(add_check(stage, clause, stage->inputs[port], &stage->inputs[port], error));
    return WEIR_OK;
}

static weir_status check_output(weir_stage *stage, const entry *clause, weir_error *error)
{
    const graph *graph = stage->graph;
    weir_stage *check = NULL;
    TRY(add_check(stage, clause, stage, &check, error));
    for (size_t i = 0; i + 1 < graph->stage_count; i++)
        for (size_t port = 0; port < WEIR_MAX_PORTS; port++)
            if (graph->stages[i]->inputs[port] == stage)
                graph->stages[i]->inputs[port] = check;
    check->consumer_count = stage->consumer_count;
    stage->consumer_count = 1;
    return WEIR_OK;
}

/* A source has no input and a sink no output, so there both keys mean the one side that it has. */
static weir_status add_checks(weir_stage *stage, weir_error *error)
{
    const entry *require = section_find(stage->section, "require");
    const entry *ensure = section_find(stage->section, "ensure");
    role role = stage->op->role;
    if (require && role != ROLE_SOURCE)
        TRY(check_inputs(stage, require, error));
    if (ensure)
        TRY((role == ROLE_SINK ? check_inputs : check_output)(stage, ensure, error));
    return require && role == ROLE_SOURCE ? check_output(stage, require, error) : WEIR_OK;
}

weir_status graph_add_contracts(graph *graph, weir_error *error)
{
    for (size_t i = 0, written = graph->stage_count; i < written; i++)
        if (!is_contract(graph->stages[i]))
            TRY(add_checks(graph->stages[i], error));
    return graph_sort(graph, error);
}

void contracts_free(contract *first)
{
    for (contract *next; first; first = next) {
        next = first->next;
        free(first->label);
        free(first);
    }
}
