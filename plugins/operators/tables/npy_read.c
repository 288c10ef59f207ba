/* Reading .npy, in versions 1 to 3. Its header is a dictionary as Python prints it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "npy.h"

enum {
    VERSION_AT = sizeof NPY_MAGIC - 1,
    LENGTH_AT = VERSION_AT + 2,
    LONGEST_HEADER = 10000, /* as in NumPy */
};

/* Each becomes the narrowest sample type that holds it. */
typedef struct element_type {
    const char *name;
    weir_sample sample;
} element_type;

static const element_type types[] = {
    {"b1", WEIR_U8},  {"u1", WEIR_U8},  {"u2", WEIR_U16}, {"u4", WEIR_I64},
    {"u8", WEIR_I64}, {"i1", WEIR_I32}, {"i2", WEIR_I32}, {"i4", WEIR_I32},
    {"i8", WEIR_I64}, {"f2", WEIR_F16}, {"f4", WEIR_F32}, {"f8", WEIR_F64},
};

typedef struct array {
    weir_shape shape;
    const uint8_t *elements;
    size_t element_size;
    char kind;
    bool swapped, by_columns;
} array;

bool npy_begins(span bytes)
{
    return span_size(bytes) >= VERSION_AT && memcmp(bytes.start, NPY_MAGIC, VERSION_AT) == 0;
}

/* Empty if there is none. */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), " :") : "";
}

static weir_status damaged(weir_error *error)
{
    return weir_fail(error, WEIR_FAILED, "the header of this .npy file is damaged");
}

static weir_status read_type(const char *text, array *self, weir_error *error)
{
    if (*text != '[' && (*text != '\'' || !text[1] || !strchr("<>|=", text[1])))
        return damaged(error);
    for (const element_type *type = types; type < types + sizeof types / sizeof *types; type++) {
        if (*text == '[' || strncmp(text + 2, type->name, 2) != 0 || text[4] != '\'')
            continue;
        self->shape.sample = type->sample;
        self->kind = type->name[0];
        self->element_size = (size_t)(type->name[1] - '0');
        self->swapped = strchr("<>", text[1]) && text[1] != NPY_OWN_ORDER;
        return WEIR_OK;
    }
    const char *what = *text == '['                       ? "records"
                       : text[2] == 'c'                   ? "complex numbers"
                       : text[2] == 'O'                   ? "Python objects"
                       : text[2] == 'f'                   ? "long doubles"
                       : text[2] == 'U' || text[2] == 'S' ? "strings"
                       : text[2] == 'M' || text[2] == 'm' ? "times"
                                                          : "elements of an unknown type";
    return weir_fail(error, WEIR_FAILED, "the array holds %s; save it as integers or floats", what);
}

static weir_status read_dimensions(const char *at, weir_shape *shape, weir_error *error)
{
    if (*at++ != '(')
        return damaged(error);
    for (char *end; *(at += strspn(at, " ,L")) != ')'; at = end) {
        if (*at < '0' || *at > '9')
            return damaged(error);
        if (shape->rank == WEIR_MAX_RANK)
            return weir_fail(error, WEIR_FAILED, "the array has more than %d dimensions",
                             WEIR_MAX_RANK);
        shape->dimensions[shape->rank++] = strtoull(at, &end, 10);
    }
    return weir_shape_size(shape) == SIZE_MAX
               ? weir_fail(error, WEIR_FAILED, "the array claims an impossible size")
               : WEIR_OK;
}

static weir_status read_header(span bytes, array *self, weir_error *error)
{
    const uint8_t *data = (const uint8_t *)bytes.start;
    if (!npy_begins(bytes) || span_size(bytes) < LENGTH_AT + 4)
        return weir_fail(error, WEIR_FAILED, "this is no .npy file, or only the start of one");
    if (data[VERSION_AT] < 1 || data[VERSION_AT] > 3)
        return weir_fail(error, WEIR_FAILED, "version %d of .npy is unknown", data[VERSION_AT]);
    size_t start = LENGTH_AT + (data[VERSION_AT] == 1 ? 2 : 4), length = 0;
    for (size_t i = start; i-- > LENGTH_AT;)
        length = length << 8 | data[i];
    if (length > LONGEST_HEADER || length > span_size(bytes) - start)
        return damaged(error);
    char header[LONGEST_HEADER + 1];
    for (size_t i = 0; i < length; i++)
        header[i] = (char)(data[start + i] == '"' ? '\'' : data[start + i]);
    header[length] = '\0';
    self->elements = data + start + length;
    const char *order = value_of(header, "'fortran_order'");
    self->by_columns = strncmp(order, "True", 4) == 0;
    if (!self->by_columns && strncmp(order, "False", 5) != 0)
        return damaged(error);
    weir_status status = read_type(value_of(header, "'descr'"), self, error);
    return status == WEIR_OK ? read_dimensions(value_of(header, "'shape'"), &self->shape, error)
                             : status;
}

/* Its bits, with the sign extended. */
static uint64_t element_at(const array *self, size_t index)
{
    size_t size = self->element_size;
    const uint8_t *bytes = self->elements + index * size;
    bool is_little = self->swapped != (NPY_OWN_ORDER == '<');
    uint64_t bits = self->kind == 'i' && bytes[is_little ? size - 1 : 0] >> 7 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | bytes[is_little ? size - 1 - i : i];
    return bits;
}

static weir_status convert(const array *self, size_t count, uint8_t *to, weir_error *error)
{
    const weir_shape *shape = &self->shape;
    size_t size = weir_sample_size(shape->sample);
    size_t strides[WEIR_MAX_RANK] = {1}, place[WEIR_MAX_RANK] = {0}, in_columns = 0;
    for (uint32_t axis = 1; axis < shape->rank; axis++)
        strides[axis] = strides[axis - 1] * shape->dimensions[axis - 1];
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = element_at(self, self->by_columns ? in_columns : i);
        if (self->kind == 'u' && bits > INT64_MAX)
            return weir_fail(error, WEIR_FAILED, "%" PRIu64 " is too large for a signed integer",
                             bits);
        memcpy(to + i * size, (uint8_t *)&bits + (NPY_OWN_ORDER == '<' ? 0 : sizeof bits - size),
               size);
        for (uint32_t axis = shape->rank; axis--; place[axis] = 0) {
            in_columns += strides[axis];
            if (++place[axis] < shape->dimensions[axis])
                break;
            in_columns -= strides[axis] * place[axis];
        }
    }
    return WEIR_OK;
}

static void release_file(void *file)
{
    weir_item_free(file);
}

/* The elements stay where they are among the file's bytes. */
static weir_status keep_in_place(const array *self, weir_item *item, weir_error *error)
{
    weir_item *file = weir_item_copy(item);
    return file ? weir_item_wrap(item, &self->shape, self->elements, release_file, file, error)
                : weir_no_memory(error);
}

weir_status npy_read(span bytes, weir_item *item, weir_error *error)
{
    array self = {
        .shape.payload = WEIR_TENSOR, .elements = (const uint8_t *)bytes.end, .element_size = 1};
    weir_status status = read_header(bytes, &self, error);
    if (status != WEIR_OK)
        return status;
    size_t size = weir_sample_size(self.shape.sample), count = weir_shape_size(&self.shape) / size;
    size_t present = (size_t)(bytes.end - (const char *)self.elements) / self.element_size;
    if (present < count)
        return weir_fail(error, WEIR_FAILED,
                         "the file ends after %zu of %zu elements (still being copied?)", present,
                         count);
    if (present > count)
        return weir_fail(error, WEIR_FAILED,
                         "the file goes on after the array; save one to a file");
    bool converts = self.swapped || self.by_columns || size != self.element_size ||
                    (self.kind == 'u' && size == 8);
    if (!converts && (uintptr_t)self.elements % size == 0)
        return keep_in_place(&self, item, error);
    uint8_t *to = weir_item_allocate(item, &self.shape, error);
    if (!to)
        return error->status;
    if (converts)
        return convert(&self, count, to, error);
    memcpy(to, self.elements, count * size);
    return WEIR_OK;
}
