/* Reading ONNX. Its raw data is little-endian, as the machines that Weir runs on are. */
#include "../../../common/half.h"
#include "graph.h"

#include "onnx.pb-c.h"

#define TYPE(name) ONNX__TENSOR_PROTO__DATA_TYPE__##name

enum {
    MOST_PARTS = 100000 /* of each kind, since the time for some grows with their square */
};

typedef struct reader {
    workspace *space;
    const char *folder;
    const char *external; /* the last such file, which most likely has the next tensor too */
    const uint8_t *bytes;
    size_t size;
} reader;

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static size_t width_of(reader *self, const Onnx__TensorProto *proto)
{
    static const uint8_t widths[] = {
        [TYPE(FLOAT)] = 4, [TYPE(UINT8)] = 1, [TYPE(INT8)] = 1,    [TYPE(INT32)] = 4,
        [TYPE(INT64)] = 8, [TYPE(BOOL)] = 1,  [TYPE(FLOAT16)] = 2, [TYPE(DOUBLE)] = 8,
    };
    if ((size_t)proto->data_type >= COUNT(widths) || !widths[proto->data_type])
        refuse(self->space, "the tensor \"%s\" is of type %d, which is not supported",
               or_empty(proto->name), proto->data_type);
    return widths[proto->data_type];
}

static const char *external_key(const Onnx__TensorProto *proto, const char *key)
{
    for (size_t i = 0; i < proto->n_external_data; i++)
        if (strcmp(or_empty(proto->external_data[i]->key), key) == 0)
            return or_empty(proto->external_data[i]->value);
    return "";
}

static const uint8_t *external_bytes(reader *self, const Onnx__TensorProto *proto, size_t size)
{
    const char *name = external_key(proto, "location");
    if (*name == '/' || strstr(format_text(self->space, "/%s/", name), "/../"))
        refuse(self->space, "its weights are in \"%s\", which is outside its folder", name);
    if (!self->external || strcmp(self->external, name) != 0)
        self->bytes = map_file(self->space, format_text(self->space, "%s/%s", self->folder, name),
                               false, &self->size);
    self->external = name;
    unsigned long long offset = strtoull(external_key(proto, "offset"), NULL, 10);
    if (offset > self->size || size > self->size - offset)
        refuse(self->space, "%s ends before the tensor \"%s\" does", name, or_empty(proto->name));
    return self->bytes + offset;
}

/* Sets `step` to the bytes from one value to the next: the lists hold narrow types widened. */
static const uint8_t *find_values(reader *self, const Onnx__TensorProto *proto, size_t count,
                                  size_t *step)
{
    *step = width_of(self, proto);
    if (proto->data_location == ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL)
        return external_bytes(self, proto, count * *step);
    if (!count || proto->raw_data.len == count * *step)
        return count ? proto->raw_data.data : (const uint8_t *)"";
    int type = proto->data_type;
    if (type == TYPE(FLOAT) && proto->n_float_data == count)
        return (const uint8_t *)proto->float_data;
    if (type == TYPE(DOUBLE) && proto->n_double_data == count)
        return (const uint8_t *)proto->double_data;
    if (type == TYPE(INT64) && proto->n_int64_data == count)
        return (const uint8_t *)proto->int64_data;
    if (type == TYPE(FLOAT) || *step == 8 || proto->n_int32_data != count)
        refuse(self->space, "the tensor \"%s\" has the wrong number of values",
               or_empty(proto->name));
    *step = sizeof(int32_t);
    return (const uint8_t *)proto->int32_data;
}

static void widen(int type, const uint8_t *from, size_t width, void *to, size_t index)
{
    union {
        double real;
        int32_t whole;
        uint16_t half;
        int8_t small;
        uint8_t byte;
    } value = {0};
    memcpy(&value, from, width);
    if (type == TYPE(DOUBLE) || type == TYPE(FLOAT16))
        ((float *)to)[index] = type == TYPE(DOUBLE) ? (float)value.real : half_to_float(value.half);
    else
        ((int64_t *)to)[index] = type == TYPE(INT32)  ? value.whole
                                 : type == TYPE(INT8) ? value.small
                                                      : value.byte;
}

static bool is_whole(int type)
{
    return type != TYPE(FLOAT) && type != TYPE(FLOAT16) && type != TYPE(DOUBLE);
}

static int check_rank(reader *self, const char *name, size_t rank)
{
    if (rank > MOST_AXES)
        refuse(self->space, "the tensor \"%s\" has more than %d axes", name, MOST_AXES);
    return (int)rank;
}

static tensor read_tensor(reader *self, const Onnx__TensorProto *proto)
{
    tensor made = {.name = or_empty(proto->name), .whole = is_whole(proto->data_type)};
    made.sides.rank = check_rank(self, made.name, proto->n_dims);
    for (size_t i = 0; i < proto->n_dims; i++)
        made.sides.of[i] = proto->dims[i];
    size_t count = (size_t)count_values(self->space, &made.sides), step;
    const uint8_t *values = made.data = find_values(self, proto, count, &step);
    if (proto->data_type == TYPE(FLOAT) || proto->data_type == TYPE(INT64))
        return made;
    void *widened = allocate(self->space, count, made.whole ? sizeof(int64_t) : sizeof(float));
    for (size_t i = 0; i < count; i++)
        widen(proto->data_type, values + i * step, width_of(self, proto), widened, i);
    made.data = widened;
    return made;
}

static attribute read_attribute(reader *self, const Onnx__AttributeProto *proto)
{
    attribute made = {.name = or_empty(proto->name), .numbers = {.sides = {1, {0}}, .data = ""}};
    if (proto->has_s)
        made.text = format_text(self->space, "%.*s", (int)MIN(proto->s.len, 256),
                                proto->s.len ? (const char *)proto->s.data : "");
    else if (proto->t)
        made.numbers = read_tensor(self, proto->t);
    else if (proto->n_floats)
        made.numbers = (tensor){"", {1, {(int64_t)proto->n_floats}}, false, proto->floats};
    else if (proto->n_ints)
        made.numbers = (tensor){"", {1, {(int64_t)proto->n_ints}}, true, proto->ints};
    else if (proto->has_f || proto->type == ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__FLOAT)
        made.numbers = (tensor){"", {0}, false, &proto->f};
    else if (proto->has_i || proto->type == ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INT)
        made.numbers = (tensor){"", {0}, true, &proto->i};
    return made;
}

static bool is_standard(const char *domain)
{
    return !*or_empty(domain) || strcmp(domain, "ai.onnx") == 0;
}

static node read_node(reader *self, const Onnx__NodeProto *proto)
{
    attribute *attributes = allocate(self->space, proto->n_attribute, sizeof *attributes);
    for (size_t i = 0; i < proto->n_attribute; i++)
        attributes[i] = read_attribute(self, proto->attribute[i]);
    const char *op = *or_empty(proto->op_type) ? proto->op_type : "(unnamed)";
    return (node){
        .op =
            is_standard(proto->domain) ? op : format_text(self->space, "%s.%s", proto->domain, op),
        .name =
            *or_empty(proto->name) || !proto->n_output ? or_empty(proto->name) : proto->output[0],
        .inputs = (const char *const *)proto->input,
        .outputs = (const char *const *)proto->output,
        .input_count = proto->n_input,
        .output_count = proto->n_output,
        .attributes = attributes,
        .attribute_count = proto->n_attribute,
    };
}

static tensor read_port(reader *self, const Onnx__ValueInfoProto *proto)
{
    tensor made = {.name = or_empty(proto->name), .sides.rank = FREE};
    if (!proto->type || proto->type->value_case != ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE)
        return made;
    const Onnx__TypeProto__Tensor *type = proto->type->tensor_type;
    made.whole = is_whole(type->elem_type);
    if (type->shape)
        made.sides.rank = check_rank(self, made.name, type->shape->n_dim);
    for (int i = 0; i < made.sides.rank; i++) {
        const Onnx__TensorShapeProto__Dimension *side = type->shape->dim[i];
        bool fixed = side->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE;
        made.sides.of[i] = fixed && side->dim_value > 0 ? side->dim_value : FREE;
    }
    return made;
}

/* Old files list their weights among the inputs. */
static bool is_constant(const graph *graph, const char *name)
{
    for (size_t i = 0; i < graph->constant_count; i++)
        if (strcmp(graph->constants[i].name, or_empty(name)) == 0)
            return true;
    return false;
}

static void free_model(void *model)
{
    onnx__model_proto__free_unpacked(model, NULL);
}

static graph read_graph(reader *self, const Onnx__GraphProto *proto)
{
    if (MAX(proto->n_node, MAX(proto->n_initializer, proto->n_input)) > MOST_PARTS)
        refuse(self->space, "it has more than %d nodes, weights or inputs", MOST_PARTS);
    graph made = {
        .inputs = allocate(self->space, proto->n_input, sizeof(tensor)),
        .outputs = allocate(self->space, proto->n_output, sizeof(tensor)),
        .constants = allocate(self->space, proto->n_initializer, sizeof(tensor)),
        .nodes = allocate(self->space, proto->n_node, sizeof(node)),
    };
    for (size_t i = 0; i < proto->n_initializer; i++)
        made.constants[made.constant_count++] = read_tensor(self, proto->initializer[i]);
    for (size_t i = 0; i < proto->n_input; i++)
        if (!is_constant(&made, proto->input[i]->name))
            made.inputs[made.input_count++] = read_port(self, proto->input[i]);
    for (size_t i = 0; i < proto->n_output; i++)
        made.outputs[made.output_count++] = read_port(self, proto->output[i]);
    for (size_t i = 0; i < proto->n_node; i++)
        made.nodes[made.node_count++] = read_node(self, proto->node[i]);
    return made;
}

/* protobuf-c recurses as deeply as a file nests, and allocates on each level. `top` is where the
 * stack stood before it. */
static void *allocate_unless_deep(void *top, size_t size)
{
    enum {
        MOST_STACK = 128 << 10
    };
    intptr_t used = (intptr_t)top - (intptr_t)__builtin_frame_address(0);
    return used < MOST_STACK && used > -MOST_STACK ? malloc(size) : NULL;
}

static void free_part(void *top, void *part)
{
    (void)top;
    free(part);
}

graph read_onnx(workspace *space, const char *path)
{
    size_t size;
    const uint8_t *bytes = map_file(space, path, false, &size);
    ProtobufCAllocator allocator = {allocate_unless_deep, free_part, __builtin_frame_address(0)};
    Onnx__ModelProto *model = onnx__model_proto__unpack(&allocator, size, bytes);
    if (model)
        adopt(space, model, free_model);
    if (!model || !model->graph || !model->graph->n_output)
        refuse(space, "it is damaged, or no ONNX model");
    graph made = read_graph(&(reader){space, .folder = model_folder(space, path)}, model->graph);
    made.opset = 1;
    for (size_t i = 0; i < model->n_opset_import; i++)
        if (is_standard(model->opset_import[i]->domain))
            made.opset = model->opset_import[i]->version;
    return made;
}
