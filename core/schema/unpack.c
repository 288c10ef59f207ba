/* From a kernel's result back to the objects that were packed. */
#include "base/error.h"
#include "schema/packing.h"

static weir_status check_lists(const roll *owners, const weir_attribute *attribute,
                               const int32_t *starts, weir_error *error)
{
    for (size_t i = 0; i < owners->followed; i++) {
        members own = members_of(roll_object(owners, i), attribute);
        int32_t count = starts[i + 1] - starts[i];
        if (own.count != (size_t)count || (own.count && !own.first))
            return weir_fail(error, WEIR_FAILED, "a list in %s has room for %zu, and %d came back",
                             attribute->name, own.first ? own.count : 0, count);
    }
    return WEIR_OK;
}

static void unpack_numbers(roll owners, weir_attribute attribute, const uint8_t *column)
{
    size_t size = weir_sample_size(attribute.sample);
    for (size_t i = 0; i < owners.followed; i++) {
        members own = members_of(roll_object(&owners, i), &attribute);
        copy_values(own.first, column, own.count * size);
        for (size_t member = 0; attribute.traits & WEIR_TRUTH && member < own.count; member++)
            own.first[member] = own.first[member] != 0;
        column += own.count * size;
    }
}

static void unpack_references(roll owners, roll targets, weir_attribute attribute,
                              const int32_t *column)
{
    for (size_t i = 0; i < owners.followed; i++) {
        members own = members_of(roll_object(&owners, i), &attribute);
        for (size_t member = 0; member < own.count; member++, column++) {
            uint8_t *target = *column == WEIR_NONE ? NULL : roll_object(&targets, (size_t)*column);
            memcpy(own.first + member * sizeof target, &target, sizeof target);
        }
    }
}

static bool is_same_model(const weir_schema *one, const weir_schema *other)
{
    bool same = one->entity_count == other->entity_count && one->list_count == other->list_count;
    for (size_t i = 0; same && i < one->entity_count; i++)
        same = one->entities[i].size == other->entities[i].size &&
               strcmp(one->entities[i].name, other->entities[i].name) == 0;
    return same;
}

weir_status weir_unpack(const weir_packing *packing, const weir_item *result, weir_error *error)
{
    return weir_schema_unpack(packing->schema, packing, result, error);
}

weir_status weir_schema_unpack(const weir_schema *schema, const weir_packing *packing,
                               const weir_item *result, weir_error *error)
{
    if (!is_same_model(schema, packing->schema))
        return weir_fail(error, WEIR_FAILED, "%s is not of the model that was packed",
                         schema->name);
    layout found;
    TRY(layout_of_result(&found, schema, result, error));
    if (memcmp(found.counts, packing->counts, counts_size(schema)) != 0)
        return weir_fail(error, WEIR_FAILED, "it is the result for other objects than these");
    const uint8_t *table = weir_item_data(result);
    for (size_t i = 0; i < schema->attribute_count; i++)
        if (found.starts[i])
            TRY(check_lists(&packing->rolls[schema->attributes[i].entity], &schema->attributes[i],
                            (const int32_t *)(table + found.starts[i]), error));

    for (size_t i = 0; i < schema->attribute_count; i++) {
        weir_attribute attribute = schema->attributes[i];
        roll owners = packing->rolls[attribute.entity];
        const uint8_t *column = table + found.values[i];
        if (found.values[i] && attribute.traits & WEIR_REFERENCE)
            unpack_references(owners, packing->rolls[attribute.target], attribute,
                              (const int32_t *)column);
        else if (found.values[i])
            unpack_numbers(owners, attribute, column);
    }
    return WEIR_OK;
}
