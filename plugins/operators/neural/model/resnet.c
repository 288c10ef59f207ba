/* The graph of a ResNet, from the names of its weights in Transformers or in timm. */
#include "graph.h"

/* How a library names things. */
typedef struct naming {
    const char *stem, *stem_norm, *classifier;
    const char *stages, *stage_suffix; /* around a stage's number */
    const char *shortcut, *shortcut_norm;
    int first_number; /* of stages, and of the layers in a block */
    const char *layer, *layer_suffix, *norm, *norm_suffix;
} naming;

static const naming namings[] = {
    {"resnet.embedder.embedder.convolution", "resnet.embedder.embedder.normalization",
     "classifier.1", "resnet.encoder.stages.", ".layers", "shortcut.convolution",
     "shortcut.normalization", 0, "layer.", ".convolution", "layer.", ".normalization"},
    {"conv1", "bn1", "fc", "layer", "", "downsample.0", "downsample.1", 1, "conv", "", "bn", ""},
};

typedef struct builder {
    workspace *space;
    graph *graph;
    const naming *names;
    size_t used;        /* constants */
    bool strides_first; /* in a bottleneck, as in the first ResNets */
} builder;

static const tensor *find_weights(const builder *self, const char *layer)
{
    const char *name = format_text(self->space, "%s.weight", layer);
    for (size_t i = 0; i < self->graph->constant_count; i++)
        if (strcmp(self->graph->constants[i].name, name) == 0)
            return &self->graph->constants[i];
    return NULL;
}

/* Its further inputs are the constants of `layer` with these names. Returns its output. */
static const char *add_node(builder *self, const char *op, const char *input, const char *layer,
                            const char *const *parts, size_t count)
{
    const char **names = allocate(self->space, count + 2, sizeof *names);
    names[0] = format_text(self->space, "%s %zu", op, self->graph->node_count);
    names[1] = input;
    for (size_t i = 0; i < count; i++)
        names[2 + i] = layer ? format_text(self->space, "%s.%s", layer, parts[i]) : parts[i];
    self->used += layer ? count : 0;
    self->graph->nodes[self->graph->node_count++] = (node){
        op, layer ? layer : op, names + 1, names, .input_count = 1 + count, .output_count = 1};
    return names[0];
}

static attribute repeat(builder *self, const char *name, int64_t value, int64_t count)
{
    int64_t *values = allocate(self->space, 4, sizeof *values);
    values[0] = values[1] = values[2] = values[3] = value;
    return (attribute){name, .numbers = {"", {1, {count}}, true, values}};
}

static void set_attributes(builder *self, const attribute *attributes, size_t count)
{
    node *last = &self->graph->nodes[self->graph->node_count - 1];
    last->attributes = memcpy(allocate(self->space, count, sizeof *attributes), attributes,
                              count * sizeof *attributes);
    last->attribute_count = count;
}

static void set_window(builder *self, int64_t side, int64_t stride)
{
    attribute attributes[] = {repeat(self, "kernel_shape", side, 2),
                              repeat(self, "strides", stride, 2),
                              repeat(self, "pads", side / 2, 4)};
    set_attributes(self, attributes, COUNT(attributes));
}

static const char *add_plain(builder *self, const char *op, const char *input)
{
    return add_node(self, op, input, NULL, NULL, 0);
}

static const char *convolve(builder *self, const char *input, const char *layer, const char *norm,
                            int64_t stride)
{
    static const char *const parts[] = {"weight", "bias", "running_mean", "running_var"};
    const tensor *weights = find_weights(self, layer);
    if (!weights)
        refuse(self->space, "it lacks the weights of %s", layer);
    const char *output = add_node(self, "Conv", input, layer, parts, 1);
    set_window(self, weights->sides.of[2], stride);
    return add_node(self, "BatchNormalization", output, norm, parts, COUNT(parts));
}

static const char *name_layer(const builder *self, const char *block, int number, bool is_norm)
{
    const naming *names = self->names;
    return format_text(self->space, "%s.%s%d%s", block, is_norm ? names->norm : names->layer,
                       names->first_number + number,
                       is_norm ? names->norm_suffix : names->layer_suffix);
}

static const char *add_block(builder *self, const char *input, const char *block, int64_t stride)
{
    int count = find_weights(self, name_layer(self, block, 2, false)) ? 3 : 2;
    int striding = count == 3 && !self->strides_first;
    const char *shortcut = format_text(self->space, "%s.%s", block, self->names->shortcut),
               *bypass = input;
    if (find_weights(self, shortcut))
        bypass =
            convolve(self, input, shortcut,
                     format_text(self->space, "%s.%s", block, self->names->shortcut_norm), stride);
    for (int i = 0; i < count; i++) {
        input = convolve(self, input, name_layer(self, block, i, false),
                         name_layer(self, block, i, true), i == striding ? stride : 1);
        input = i + 1 < count ? add_plain(self, "Relu", input)
                              : add_node(self, "Add", input, NULL, &bypass, 1);
    }
    return add_plain(self, "Relu", input);
}

static const char *add_stages(builder *self, const char *input, bool first_strides)
{
    const naming *names = self->names;
    for (int stage = 0, number = 1; number; stage++) {
        for (number = 0;; number++) {
            const char *block =
                format_text(self->space, "%s%d%s.%d", names->stages, names->first_number + stage,
                            names->stage_suffix, number);
            if (!find_weights(self, name_layer(self, block, 0, false)))
                break;
            input = add_block(self, input, block, !number && (stage || first_strides) ? 2 : 1);
        }
    }
    return input;
}

static bool is_resnet(const weir_value *config)
{
    const char *kind = weir_as_text(weir_record_get(config, "model_type"));
    const char *activation = weir_as_text(weir_record_get(config, "hidden_act"));
    if (kind)
        return !strcmp(kind, "resnet") && (!activation || !strcmp(activation, "relu"));
    /* timm's variants with letters after the depth differ in ways that the weights do not show. */
    kind = weir_as_text(weir_record_get(config, "architecture"));
    return kind && !strncmp(kind, "resnet", 6) && !kind[6 + strspn(kind + 6, "0123456789")];
}

void build_resnet(workspace *space, graph *graph, const weir_value *config)
{
    static const char *const parts[] = {"weight", "bias"};
    if (!is_resnet(config))
        refuse(space, "safetensors are read only for a ResNet with its config.json; export other "
                      "models to ONNX");
    builder self = {space, graph, &namings[!weir_record_get(config, "model_type")],
                    .strides_first =
                        weir_as_bool(weir_record_get(config, "downsample_in_bottleneck"))};
    graph->nodes = allocate(space, 4 * graph->constant_count + 16, sizeof(node));
    const char *next = convolve(&self, "image", self.names->stem, self.names->stem_norm, 2);
    next = add_plain(&self, "MaxPool", add_plain(&self, "Relu", next));
    set_window(&self, 3, 2);
    next =
        add_stages(&self, next, weir_as_bool(weir_record_get(config, "downsample_in_first_stage")));
    next = add_plain(&self, "Flatten", add_plain(&self, "GlobalAveragePool", next));
    next = add_node(&self, "Gemm", next, self.names->classifier, parts, COUNT(parts));
    attribute transposed = repeat(&self, "transB", 1, 1);
    set_attributes(&self, &transposed, 1);
    if (self.used != graph->constant_count)
        refuse(space, "it has %zu tensors, where this ResNet takes %zu", graph->constant_count,
               self.used);

    const tensor *classifier = find_weights(&self, self.names->classifier);
    graph->opset = 13;
    graph->input_count = graph->output_count = 1;
    graph->inputs = allocate(space, 2, sizeof(tensor));
    graph->outputs = graph->inputs + 1;
    *graph->inputs = (tensor){"image", .sides = {4, {FREE, 3, FREE, FREE}}};
    *graph->outputs =
        (tensor){next, .sides = {2, {FREE, classifier ? classifier->sides.of[0] : FREE}}};
}
