/* weir model info. */
#include <unistd.h>

#include "../../plugins/operators/neural/lower/network.h"
#include "model.h"

static void print_ports(workspace *space, const char *kind, const tensor *ports, size_t count)
{
    for (const tensor *port = ports; port < ports + count; port++)
        printf("%-12s %s: %s, %s\n", kind, printable(format_text(space, "%s", port->name)),
               describe_sides(space, &port->sides), port->whole ? "integers" : "floats");
}

static weir_status describe(workspace *space, const char *path)
{
    if (setjmp(space->escape))
        return weir_error_prefix(space->error, "%s: ", path);
    graph graph = read_model(space, path);
    long long weights = 0;
    for (size_t i = 0; i < graph.constant_count; i++)
        weights += count_values(space, &graph.constants[i].sides);
    print_ports(space, "input", graph.inputs, graph.input_count);
    print_ports(space, "output", graph.outputs, graph.output_count);
    printf("%-12s %lld\n%-12s %zu\n", "opset", (long long)graph.opset, "nodes", graph.node_count);
    char *missing = format_text(space, "%s", unsupported_operators(space, &graph, NULL));
    printf("%-12s %lld\n%-12s %s\n", "weights", weights, "unsupported",
           *missing ? printable(missing) : "none");
    return WEIR_OK;
}

int subcommand_info(const model_arguments *arguments, weir_error *error)
{
    const char *name = arguments->model;
    bool on_hub = hub_is_name(name) && access(name, F_OK) != 0;
    char *folder = on_hub ? hub_find(name) : NULL;
    if (on_hub && !folder)
        return weir_fail(error, WEIR_INVALID,
                         "%s is no file, and no model that was pulled; see weir model pull", name);
    workspace space = {.error = error};
    weir_status status = describe(&space, folder ? folder : name);
    workspace_free(&space);
    free(folder);
    return status;
}
