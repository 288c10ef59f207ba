/* A plan as text, or as a drawing for Graphviz. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "host/engine.h"
#include "plan/profile.h"

enum {
    NAMES_SHOWN = 6
}; /* of a longer fused run, the first and last few */

static const char *place_name(const device *device)
{
    return device ? device->info.name : "host";
}

static void add_stage_names(text *out, const step *step)
{
    for (size_t i = 0; i < step->stage_count; i++) {
        size_t left = step->stage_count - i;
        if (i < NAMES_SHOWN / 2 || left <= NAMES_SHOWN / 2)
            text_format(out, "%s%s", i ? " + " : "", stage_label(step->stages[i]));
        else if (i == NAMES_SHOWN / 2)
            text_add(out, " + ...");
    }
}

/* Says which formats a codec step gives to its device; nothing if none. */
static void add_device_formats(text *out, const plan *plan, const step *step, const char *opening)
{
    catalog *catalog = &plan->graph->engine->catalog;
    const char *separator = opening;
    for (size_t i = 0; i < catalog->offer_count && step->place.device; i++) {
        const weir_codec *codec;
        weir_error ignored;
        if (catalog->offers[i].kind == OFFER_CODEC &&
            catalog_codec(catalog, catalog->offers[i].name, &codec, &ignored) == WEIR_OK &&
            step_device_form(step, codec)) {
            text_format(out, "%s%s", separator, codec->name);
            separator = ", ";
        }
    }
    if (separator != opening)
        text_format(out, " on %s", place_name(step->place.device));
}

static void add_transfer(text *out, const plan *plan, const step *step)
{
    const device *from = step->near, *to = step->place.device;
    bool shared = (!from || from->info.zero_copy) && (!to || to->info.zero_copy);
    text_format(out, "transfer from %s to %s (%s)", place_name(from), place_name(to),
                shared ? "zero-copy" : "copied");
    const struct step *codec = sparing_step(plan, step);
    if (codec)
        add_device_formats(out, plan, codec, "; not for ");
}

static void add_ranks(text *out, const teams *teams, size_t team)
{
    size_t count = 0;
    for (uint32_t rank = 0; rank < teams->rank_count; rank++)
        count += team_has(teams, team, rank);
    const char *separator = count > 1 ? "one of ranks " : "rank ";
    for (uint32_t rank = 0; rank < teams->rank_count; rank++) {
        bool follows = rank && team_has(teams, team, rank - 1);
        bool leads = rank + 1 < teams->rank_count && team_has(teams, team, rank + 1);
        if (team_has(teams, team, rank) && !(follows && leads)) {
            text_format(out, "%s%u", follows ? "-" : separator, rank);
            separator = ", ";
        }
    }
}

static void add_crossing(text *out, const plan *plan, const step *step)
{
    const teams *teams = plan->graph->teams;
    const device *device = step->near;
    bool sends = step->kind == STEP_SEND;
    text_add(out, sends ? "send to " : "receive from ");
    add_ranks(out, teams, sends ? step->crossing.to : step->crossing.from);
    if (!step->crossing.payloads)
        text_add(out, step->input_count ? " (fields only)" : " (failures only)");
    else if (crosses_directly(plan, step))
        text_format(out, " (directly %s %s)", sends ? "from" : "into", place_name(device));
    else if (device && !device->info.zero_copy)
        text_format(out, " (through %s memory)", device->driver->pin ? "pinned" : "host");
    else
        text_add(out, " (in host memory)");
}

/* On one line, though it may have been a block. */
static void add_clause(text *out, const weir_stage *stage, const char *key)
{
    const char *rest = weir_key_text(stage, key);
    if (!rest)
        return;
    text_format(out, "; %s", key);
    while (*(rest += strspn(rest, " \t\n"))) {
        size_t length = strcspn(rest, "\n");
        text_format(out, " %.*s", (int)length, rest);
        rest += length;
    }
}

static void add_action(text *out, const plan *plan, const step *step)
{
    static const char *const verbs[] = {
        [STEP_DECODE] = "decode", [STEP_KERNEL] = "kernel", [STEP_HOST] = "process",
        [STEP_REDUCE] = "reduce", [STEP_ENCODE] = "encode", [STEP_DRAFT] = "draft",
        [STEP_COMMIT] = "commit",
    };
    if (plan->graph->teams) {
        add_ranks(out, plan->graph->teams, step->team);
        text_add(out, ": ");
    }
    if (step->kind == STEP_TRANSFER || step_crosses(step)) {
        (step_crosses(step) ? add_crossing : add_transfer)(out, plan, step);
        return;
    }
    text_format(out, "%s ", verbs[step->kind]);
    add_stage_names(out, step);
    text_format(out, " on %s", place_name(step->kind == STEP_KERNEL ? step->place.device : NULL));
    if (step->kind == STEP_DECODE || step->kind == STEP_ENCODE)
        add_device_formats(out, plan, step, "; for ");
    if (step_computes(step))
        text_format(out, "; its kernels on %s", place_name(step->place.device));
    if (step->kind == STEP_DECODE && step_may_shrink(step))
        text_add(out, "; may shrink");
    if (is_contract(step->stages[0])) {
        add_clause(out, step->stages[0], "require");
        add_clause(out, step->stages[0], "ensure");
    }
    if (step->stage_count > 1)
        text_format(out, "; %zu stages fused", step->stage_count);
    if (step->place.native)
        text_add(out, "; the device's own implementation");
    if (step_is_ordered(step))
        text_add(out, "; in order");
    else if (step->gate)
        text_format(out, "; %d at a time", (int)weir_key_int(step->gate, "parallelism"));
}

static void add_text(text *out, const plan *plan)
{
    for (size_t i = 0, source = 0; i < plan->graph->stage_count; i++)
        if (plan->graph->stages[i]->op->role == ROLE_SOURCE)
            text_format(out, "  $%-3zu = source %s\n", source++,
                        weir_stage_name(plan->graph->stages[i]));
    for (const step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (step->kind == STEP_TRANSFER || step->kind == STEP_COMMIT || step_crosses(step))
            text_add(out, "         ");
        else
            text_format(out, "  $%-3zu = ", step->output);
        add_action(out, plan, step);
        for (size_t port = 0; port < step->input_count; port++)
            text_format(out, "%s$%zu", port ? ", " : "  <- ", step->inputs[port]);
        text_add(out, "\n");
    }
}

static void add_node(text *out, size_t plan_number, size_t value, const char *label)
{
    text_format(out, "  v%zu_%zu [label=", plan_number, value);
    text_add_quoted(out, label);
    text_add(out, "];\n");
}

/* A transfer, or a value's coming from another rank, labels the edge into the step that it serves.
 */
static const char *edge_style(const plan *plan, const step *served, size_t value)
{
    for (const step *before = plan->steps; before < served; before++)
        if (before->kind == STEP_RECEIVE && before->team == served->team &&
            step_uses(before, value))
            return " [label=\"between ranks\", style=dashed]";
    for (const step *before = served; before > plan->steps && (--before)->kind == STEP_TRANSFER;)
        if (before->output == value)
            return " [label=\"transfer\", style=bold]";
    return "";
}

/* A node for each value. */
static void add_drawing(text *out, const plan *plan, size_t number)
{
    for (size_t i = 0, source = 0; i < plan->graph->stage_count; i++)
        if (plan->graph->stages[i]->op->role == ROLE_SOURCE)
            add_node(out, number, source++, weir_stage_name(plan->graph->stages[i]));
    for (const step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (step->kind == STEP_TRANSFER || step_crosses(step))
            continue;
        text action = {0};
        add_action(&action, plan, step);
        char *label = text_finish(&action);
        out->failed |= !label;
        add_node(out, number, step->output, label ? label : "");
        free(label);
        for (size_t port = 0; port < step->input_count; port++)
            text_format(out, "  v%zu_%zu -> v%zu_%zu%s;\n", number, step->inputs[port], number,
                        step->output, edge_style(plan, step, step->inputs[port]));
    }
}

static void add_notes(text *out, const plan_set *set)
{
    if (set->profile)
        profile_explain(out, set->profile);
    const char *separator = "A small job, a failure or a slowdown may move it to: ";
    for (size_t i = set->sharing; i < set->count; i++) {
        if (set->plans[i]->role == PLAN_ORDINARY) {
            text_format(out, "%s%s", separator, place_name(set->plans[i]->device));
            separator = ", ";
        }
    }
    text_add(out, *separator == ',' ? "\n" : "");
}

static char *describe(const plan_set *set, bool dot)
{
    text out = {0};
    text_add(&out, dot ? "digraph plan {\n  node [shape=box];\n" : "");
    for (size_t i = 0; i < set->sharing; i++) {
        const plan *plan = set->plans[i];
        if (dot) {
            add_drawing(&out, plan, i);
            continue;
        }
        const char *description = keys_find(&plan->graph->settings, "description")->text;
        text_format(&out, "%s%s%s, for %s\n", plan->graph->document.name, description ? ": " : "",
                    description ? description : "", place_name(plan->device));
        add_text(&out, plan);
    }
    if (dot)
        text_add(&out, "}\n");
    else
        add_notes(&out, set);
    return text_finish(&out);
}

static weir_status imagine_teams(graph *graph, const weir_plan_options *given, weir_error *error)
{
    weir_plan_options options;
    ADOPT(&options, given);
    uint64_t count = options.ranks ? options.ranks : graph->highest_rank + 1;
    if (count > MOST_RANKS)
        return weir_fail(error, WEIR_INVALID, "a run has at most %d ranks", MOST_RANKS);
    const weir_transport *transport = NULL;
    if (count > 1 && options.transport)
        catalog_transport(&graph->engine->catalog, options.transport, &transport, &(weir_error){0});
    return count > 1 ? teams_form(graph, EVERY_RANK, (uint32_t)count, transport, 0, error)
                     : WEIR_OK;
}

weir_status weir_pipeline_describe(const weir_pipeline *pipeline, const weir_plan_options *options,
                                   bool dot, char **description, weir_error *error)
{
    graph *graph;
    *description = NULL;
    TRY(graph_build(pipeline, &graph, error));
    plan_set set = {0};
    weir_status status = imagine_teams(graph, options, error);
    if (status == WEIR_OK)
        status = plans_make(graph, options, &set, error);
    if (status == WEIR_OK && !(*description = describe(&set, dot)))
        status = weir_no_memory(error);
    plans_free(&set);
    graph_free(graph);
    return status;
}
