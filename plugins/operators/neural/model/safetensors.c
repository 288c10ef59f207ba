/* Reading safetensors: the length of a header in JSON, the header, and the values. */
#include "../../../common/half.h"
#include "graph.h"

static const float *widen(workspace *space, const uint8_t *halves, size_t count, bool is_brain)
{
    float *values = allocate(space, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = halves[2 * i] | (uint32_t)halves[2 * i + 1] << 8, top = bits << 16;
        values[i] = half_to_float((uint16_t)bits);
        if (is_brain)
            memcpy(&values[i], &top, sizeof top);
    }
    return values;
}

/* False for what holds no floats, such as a count of training steps. */
static bool read_tensor(workspace *space, const weir_value *entry, const uint8_t *data, size_t size,
                        tensor *made)
{
    const char *type = weir_as_text(weir_record_get(entry, "dtype"));
    size_t width = !type                                           ? 0
                   : !strcmp(type, "F32")                          ? 4
                   : !strcmp(type, "F16") || !strcmp(type, "BF16") ? 2
                                                                   : 0;
    const weir_value *shape = weir_record_get(entry, "shape");
    if (!width || weir_count_of(shape) > MOST_AXES)
        return false;
    made->sides.rank = (int)weir_count_of(shape);
    for (int i = 0; i < made->sides.rank; i++)
        made->sides.of[i] = weir_as_int(weir_list_get(shape, (size_t)i));
    size_t count = (size_t)count_values(space, &made->sides);
    size_t start = (size_t)weir_as_int(weir_value_at(entry, "data_offsets[0]"));
    if (start > size || count * width > size - start)
        refuse(space, "the file ends before the tensor \"%s\" does", made->name);
    made->data =
        width == 4 ? (const void *)(data + start) : widen(space, data + start, count, *type == 'B');
    return true;
}

graph read_safetensors(workspace *space, const char *path)
{
    size_t size;
    uint64_t length = 0;
    const uint8_t *bytes = map_file(space, path, false, &size);
    memcpy(&length, bytes, MIN(size, sizeof length));
    if (size < sizeof length || length > size - sizeof length)
        refuse(space, "it is damaged, or no safetensors file");
    const weir_value *header = parse_json(space, bytes + sizeof length, length, path);
    size_t start = sizeof length + length;
    graph made = {.constants = allocate(space, weir_count_of(header), sizeof(tensor))};
    for (const char *name = NULL; (name = weir_record_next(header, name));) {
        tensor *next = &made.constants[made.constant_count];
        next->name = name;
        made.constant_count +=
            read_tensor(space, weir_record_get(header, name), bytes + start, size - start, next);
    }
    return made;
}
