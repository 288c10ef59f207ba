/* ONNX models. Most changes of bytes only spoil the lengths in a protocol buffer, so three in four
 * mutations change one field of the unpacked model instead. */
#include "../../plugins/operators/neural/lower/lower.h"
#include "network.h"

#include "onnx.pb-c.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    return lower_model(read_onnx, data, size, error);
}

/* One of a model's values, drawn evenly as they go by. */
typedef struct draw {
    unsigned seed, seen;
    const ProtobufCFieldDescriptor *field;
    void *value;
    size_t *count; /* of its list, if it is in one */
} draw;

static unsigned below(draw *self, size_t limit)
{
    return (unsigned)rand_r(&self->seed) % limit;
}

/* Zero for the types that are left alone. */
static size_t width_of(ProtobufCType type)
{
    switch (type) {
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_FLOAT:
        return sizeof(int32_t);
    case PROTOBUF_C_TYPE_INT64:
        return sizeof(int64_t);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    default:
        return 0;
    }
}

static void visit(draw *self, ProtobufCMessage *message);

static void visit_field(draw *self, char *message, const ProtobufCFieldDescriptor *field)
{
    char *values = message + field->offset, *quantifier = message + field->quantifier_offset;
    size_t *listed = field->label == PROTOBUF_C_LABEL_REPEATED ? (size_t *)quantifier : NULL;
    size_t count = listed ? *listed
                   : field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF
                       ? *(uint32_t *)quantifier == field->id
                   : field->quantifier_offset ? *(protobuf_c_boolean *)quantifier != 0
                                              : *(void **)values != NULL;
    values = listed ? *(char **)values : values;
    for (size_t i = 0; i < count && width_of(field->type); i++) {
        void *value = values + i * width_of(field->type);
        if (field->type == PROTOBUF_C_TYPE_MESSAGE)
            visit(self, *(ProtobufCMessage **)value);
        else if (!below(self, ++self->seen))
            *self = (draw){self->seed, self->seen, field, value, listed};
    }
}

static void visit(draw *self, ProtobufCMessage *message)
{
    for (size_t i = 0; i < message->descriptor->n_fields; i++)
        visit_field(self, (char *)message, &message->descriptor->fields[i]);
}

static int64_t awkward_integer(draw *self)
{
    uint64_t number = below(self, 2)
                          ? below(self, 8)
                          : (UINT64_C(1) << below(self, below(self, 4) ? 33 : 64)) - below(self, 2);
    return (int64_t)(below(self, 4) ? number : -number);
}

/* Text can only shrink in place. Mutations of the bytes make it longer. */
static void change_text(char *text)
{
    size_t length = strlen(text);
    if (length)
        text[LLVMFuzzerMutate((uint8_t *)text, length, length)] = '\0';
}

static void change_operator(draw *self, char **name)
{
    const operation *families[] = {arithmetic_operations, matrix_operations, sampling_operations,
                                   shape_operations, window_operations};
    const operation *family = families[below(self, COUNT(families))];
    size_t count = 1;
    while (family[count].name)
        count++;
    free(*name);
    *name = strdup(family[below(self, count)].name);
}

static void change(draw *self)
{
    static const float reals[] = {0, -1, 0.5F, 3, 1e-30F, 1e9F, 3e38F, INFINITY, -INFINITY, NAN};
    ProtobufCType type = self->field->type;
    if (strcmp(self->field->name, "op_type") == 0)
        change_operator(self, self->value);
    else if (type == PROTOBUF_C_TYPE_STRING)
        change_text(*(char **)self->value);
    else if (self->count && !below(self, 8))
        --*self->count;
    else if (type == PROTOBUF_C_TYPE_FLOAT)
        *(float *)self->value = reals[below(self, COUNT(reals))];
    else if (type == PROTOBUF_C_TYPE_INT32)
        *(int32_t *)self->value = (int32_t)below(self, 17);
    else
        *(int64_t *)self->value = awkward_integer(self);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    draw self = {.seed = seed};
    Onnx__ModelProto *model = below(&self, 4) ? onnx__model_proto__unpack(NULL, size, data) : NULL;
    if (model)
        visit(&self, &model->base);
    if (self.value)
        change(&self);
    bool fits = self.value && onnx__model_proto__get_packed_size(model) <= room;
    size = fits ? onnx__model_proto__pack(model, data) : LLVMFuzzerMutate(data, size, room);
    if (model)
        onnx__model_proto__free_unpacked(model, NULL);
    return size;
}
