/* From objects to a kernel's input, a column at a time. */
#include "base/error.h"
#include "schema/packing.h"

/* These take their rolls and attribute by value, so that no store can be thought to change them.
 * Single values of given objects are most of any model, and have loops of their own. */

static void pack_starts(roll owners, weir_attribute attribute, int32_t *starts)
{
    starts[0] = 0;
    for (size_t i = 0; i < owners.followed; i++)
        starts[i + 1] = starts[i] + (int32_t)members_of(roll_object(&owners, i), &attribute).count;
}

static void pack_numbers(roll owners, weir_attribute attribute, uint8_t *column)
{
    size_t size = weir_sample_size(attribute.sample), i = 0;
    if (size == 4 && !(attribute.traits & WEIR_MANY))
        for (; i < owners.given_count; i++, column += 4)
            memcpy(column, owners.given + i * owners.size + attribute.offset, 4);
    for (; i < owners.followed; i++) {
        members own = members_of(roll_object(&owners, i), &attribute);
        copy_values(column, own.first, own.count * size);
        column += own.count * size;
    }
}

static void pack_references(roll owners, roll targets, weir_attribute attribute, int32_t *column)
{
    size_t i = 0;
    if (!(attribute.traits & WEIR_MANY))
        for (; i < owners.given_count; i++)
            *column++ = roll_index(&targets,
                                   reference_at(owners.given + i * owners.size + attribute.offset));
    for (; i < owners.followed; i++) {
        members own = members_of(roll_object(&owners, i), &attribute);
        for (size_t member = 0; member < own.count; member++)
            *column++ = roll_index(&targets, reference_at(own.first + member * sizeof(void *)));
    }
}

static weir_status pack(const weir_packing *packing, weir_item *item, weir_error *error)
{
    const weir_schema *schema = packing->schema;
    layout input;
    TRY(layout_make(&input, schema, WEIR_READ, packing->counts, error));
    uint8_t *table = layout_allocate(&input, item, error);
    if (!table)
        return error->status;
    for (size_t i = 0; i < schema->attribute_count; i++) {
        weir_attribute attribute = schema->attributes[i];
        roll owners = packing->rolls[attribute.entity];
        uint8_t *column = table + input.values[i];
        if (input.starts[i])
            pack_starts(owners, attribute, (int32_t *)(table + input.starts[i]));
        if (input.values[i] && attribute.traits & WEIR_REFERENCE)
            pack_references(owners, packing->rolls[attribute.target], attribute, (int32_t *)column);
        else if (input.values[i])
            pack_numbers(owners, attribute, column);
    }
    return WEIR_OK;
}

weir_status weir_schema_pack(const weir_schema *schema, weir_item *item, const weir_objects *given,
                             weir_packing **packing, weir_error *error)
{
    weir_packing *made;
    weir_status status = packing_new(schema, given, &made, error);
    if (status == WEIR_OK)
        status = pack(made, item, error);
    if (packing)
        *packing = status == WEIR_OK ? made : NULL;
    if (!packing || status != WEIR_OK)
        weir_packing_free(made);
    return status;
}
