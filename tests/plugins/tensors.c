/* Tensors from and to files: a rank, six sides, all of 64 bits, and then the floats. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <weir/operator.h>

typedef struct start {
    uint64_t rank, sides[WEIR_MAX_RANK];
} start;

static const weir_param params[] = {{.name = "file", .type = WEIR_TEXT, .required = true}, {0}};

static weir_status load(weir_stage *stage, const weir_item *const *inputs, weir_emitter *out,
                        weir_error *error)
{
    size_t size;
    start *file = (start *)weir_key_file(stage, "file", SIZE_MAX / 2, &size, error);
    if (!file)
        return error->status;
    weir_shape shape = {WEIR_TENSOR, WEIR_F32, .rank = (uint32_t)file->rank};
    memcpy(shape.dimensions, file->sides, sizeof file->sides);
    weir_item *item = weir_item_copy(inputs[0]);
    memcpy(weir_item_allocate(item, &shape, error), file + 1, size - sizeof *file);
    free(file);
    return weir_emit(out, item, error);
}

/* Under the key's text and the input's number. */
static weir_status save(weir_stage *stage, const weir_item *item, void *draft, weir_error *error)
{
    (void)draft;
    char name[512];
    snprintf(name, sizeof name, "%s.%d", weir_key_text(stage, "file"), (int)weir_item_input(item));
    const weir_shape *shape = weir_item_shape(item);
    start header = {.rank = shape->rank};
    memcpy(header.sides, shape->dimensions, sizeof header.sides);
    FILE *file = fopen(name, "wb");
    if (!file)
        return weir_fail(error, WEIR_FATAL, "cannot write %s", name);
    fwrite(&header, sizeof header, 1, file);
    fwrite(weir_item_data(item), 1, weir_shape_size(shape), file);
    fclose(file);
    return WEIR_OK;
}

static const weir_operator operators[] = {
    {sizeof(weir_operator), "load_tensor", .params = WEIR_PARAMS(params),
     .ports = {.takes = {WEIR_ANY}, .gives = WEIR_TENSOR}, .map.process = load},
    {sizeof(weir_operator), "save_tensor", .params = WEIR_PARAMS(params),
     .ports.takes = {WEIR_TENSOR}, .sink.commit = save},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(operators, operators + 1));
