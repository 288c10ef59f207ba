/* Finding a model's file, and what its readers share. */
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "graph.h"

int64_t count_values(workspace *space, const sides *sides)
{
    int64_t count = 1;
    bool empty = false;
    for (int i = 0; i < sides->rank; i++) {
        int64_t side = sides->of[i];
        if (side < 0 || side > MOST_VALUES || (count *= MAX(side, 1)) > MOST_VALUES)
            refuse(space, "a tensor cannot be %s", describe_sides(space, sides));
        empty |= !side;
    }
    return empty ? 0 : count;
}

const char *describe_sides(workspace *space, const sides *sides)
{
    const char *text = sides->rank == FREE ? "of any shape" : sides->rank ? "" : "a scalar";
    for (int i = 0; i < sides->rank; i++)
        text = sides->of[i] == FREE
                   ? format_text(space, "%s%s?", text, i ? "x" : "")
                   : format_text(space, "%s%s%" PRId64, text, i ? "x" : "", sides->of[i]);
    return text;
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool has_file(workspace *space, const char *folder, const char *name)
{
    return access(format_text(space, "%s/%s", folder, name), F_OK) == 0;
}

const char *model_folder(workspace *space, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!is_folder(path))
        return slash ? format_text(space, "%.*s", (int)(slash - path), path) : ".";
    bool below = !has_file(space, path, "model.onnx") && !has_file(space, path, "config.json") &&
                 !has_file(space, path, "preprocessor_config.json") &&
                 has_file(space, path, "onnx/model.onnx");
    return below ? format_text(space, "%s/onnx", path) : path;
}

static const char *find_file(workspace *space, const char *folder)
{
    static const char *const names[] = {"model.onnx", "onnx/model.onnx", "model.safetensors"};
    for (size_t i = 0; i < COUNT(names); i++)
        if (has_file(space, folder, names[i]))
            return format_text(space, "%s/%s", folder, names[i]);
    refuse(space, "the folder has neither model.onnx nor model.safetensors");
}

graph read_model(workspace *space, const char *path)
{
    const char *file = is_folder(path) ? find_file(space, path) : path;
    const char *extension = strrchr(file, '.');
    if (!extension || strcmp(extension, ".safetensors") != 0)
        return read_onnx(space, file);
    graph graph = read_safetensors(space, file);
    build_resnet(space, &graph,
                 read_json(space, format_text(space, "%s/config.json", model_folder(space, path))));
    return graph;
}

static bool only_rearranges(const node *node)
{
    static const char *const names[] = {"Cast",    "Dropout",   "Flatten",   "Gather",  "Identity",
                                        "Pad",     "Reshape",   "Resize",    "Slice",   "Split",
                                        "Squeeze", "Transpose", "Unsqueeze", "Upsample"};
    for (size_t i = 0; i < COUNT(names); i++)
        if (strcmp(node->op, names[i]) == 0)
            return node->input_count;
    return false;
}

bool gives_logits(const graph *graph, const char *output)
{
    output = output ? output : graph->outputs->name;
    for (const node *node = graph->nodes + graph->node_count; node-- > graph->nodes;) {
        if (!node->output_count || strcmp(node->outputs[0], output) != 0)
            continue;
        if (!only_rearranges(node))
            return strcmp(node->op, "Softmax") != 0 && strcmp(node->op, "Sigmoid") != 0;
        output = node->inputs[0];
    }
    return true;
}
