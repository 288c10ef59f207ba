/* Handing results to an embedding program, one by one or stacked into tensors. */
#include <stdlib.h>
#include <string.h>

#include <weir/operator.h>

static const weir_param params[] = {
    {"stack", WEIR_INT, "Gather so many images or tensors into one tensor", .min = 1, .max = 65536},
    {0},
};

/* The items of the next stack, which all have one shape. */
typedef struct pile {
    weir_item **items;
    size_t count;
} pile;

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    pile *pile = weir_stage_state(stage);
    pile->items = calloc((size_t)weir_key_int(stage, "stack") + 1, sizeof(weir_item *));
    return pile->items ? WEIR_OK : weir_no_memory(error);
}

static void clear(pile *pile)
{
    while (pile->count)
        weir_item_free(pile->items[--pile->count]);
}

static void release(weir_stage *stage)
{
    pile *pile = weir_stage_state(stage);
    clear(pile);
    free(pile->items);
}

static weir_shape stacked_shape(const weir_item *item, size_t count)
{
    const weir_shape *one = weir_item_shape(item);
    if (one->payload == WEIR_IMAGE)
        return (weir_shape){WEIR_TENSOR, one->sample, .rank = 4,
                            .dimensions = {count, one->height, one->width, one->channels}};
    weir_shape all = {WEIR_TENSOR, one->sample, .rank = one->rank + 1, .dimensions = {count}};
    memcpy(all.dimensions + 1, one->dimensions, one->rank * sizeof *one->dimensions);
    return all;
}

static weir_value *describe(const weir_item *item)
{
    const weir_value *fields = weir_item_fields(item);
    weir_value *record = weir_record();
    if (weir_record_set(record, "input", weir_int((int64_t)weir_item_input(item))) &&
        weir_record_set(record, "key", weir_text(weir_item_key(item))) &&
        weir_record_set(record, "fields", fields ? weir_value_share(fields) : weir_record()))
        return record;
    weir_value_free(record);
    return NULL;
}

static weir_status gather(weir_item *stack, const pile *pile, weir_error *error)
{
    weir_shape shape = stacked_shape(pile->items[0], pile->count);
    size_t size = weir_shape_size(weir_item_shape(pile->items[0]));
    uint8_t *data = weir_item_allocate(stack, &shape, error);
    if (!data)
        return error->status;
    weir_value *list = weir_list();
    bool listed = true;
    for (size_t i = 0; i < pile->count && listed; i++) {
        memcpy(data + i * size, weir_item_data(pile->items[i]), size);
        listed = weir_list_add(list, describe(pile->items[i]));
    }
    return weir_item_set_field(stack, "items", list) && listed ? WEIR_OK : weir_no_memory(error);
}

static weir_status flush(weir_stage *stage, weir_error *error)
{
    pile *pile = weir_stage_state(stage);
    if (!pile->count)
        return WEIR_OK;
    weir_item *stack = weir_item_new(weir_stage_engine(stage), weir_item_key(pile->items[0]));
    weir_status status = stack ? gather(stack, pile, error) : weir_no_memory(error);
    if (status == WEIR_OK)
        status = weir_stage_deliver(stage, stack, error);
    weir_item_free(stack);
    clear(pile);
    return status;
}

static bool is_alike(const weir_item *one, const weir_item *other)
{
    weir_shape first = stacked_shape(one, 1), second = stacked_shape(other, 1);
    return first.sample == second.sample && first.rank == second.rank &&
           memcmp(first.dimensions, second.dimensions, sizeof first.dimensions) == 0;
}

static weir_status commit(weir_stage *stage, const weir_item *item, void *draft, weir_error *error)
{
    (void)draft;
    if (!weir_key_given(stage, "stack"))
        return weir_stage_deliver(stage, item, error);
    const weir_shape *shape = weir_item_shape(item);
    if (!(shape->payload & (WEIR_IMAGE | WEIR_TENSOR)) || shape->rank == WEIR_MAX_RANK)
        return weir_fail(error, WEIR_FAILED,
                         "only images, and tensors of under %d dimensions, can be stacked",
                         WEIR_MAX_RANK);
    pile *pile = weir_stage_state(stage);
    if (pile->count && !is_alike(pile->items[0], item) && flush(stage, error) != WEIR_OK)
        return error->status;
    if (!(pile->items[pile->count] = weir_item_copy(item)))
        return weir_no_memory(error);
    return ++pile->count == (size_t)weir_key_int(stage, "stack") ? flush(stage, error) : WEIR_OK;
}

static weir_status mark(weir_stage *stage, const weir_marker *marker, weir_error *error)
{
    return marker->kind == WEIR_STREAM_END ? flush(stage, error)
                                           : weir_stage_deliver_marker(stage, marker, error);
}

const weir_operator weir_pull = {
    .size = sizeof(weir_operator),
    .name = "pull",
    .help = "Hand items to a program that calls weir_run_pull\n"
            "A stack of images is a tensor of count, height, width and channels. Its field `items` "
            "lists the `input`, `key` and `fields` of each. It is cut short by an item of another "
            "shape, and by the end of the stream.",
    .params = WEIR_PARAMS(params),
    .ports = {.takes = {WEIR_ANY}},
    .sink = {.commit = commit, .mark = mark, .delivers = true},
    .state_size = sizeof(pile),
    .prepare = prepare,
    .release = release,
};
