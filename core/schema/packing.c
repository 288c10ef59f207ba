/* Finding every object that a kernel can reach, once each. */
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "schema/packing.h"

/* The object's, or the empty one where it belongs. */
static int32_t *slot_of(const roll *roll, const void *object)
{
    size_t at = (size_t)((uintptr_t)object * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    for (;; at++) {
        int32_t *slot = &roll->slots[at & (roll->slot_count - 1)];
        if (!*slot || roll->found[*slot - 1] == object)
            return slot;
    }
}

int32_t roll_search(const roll *roll, const void *object)
{
    int32_t place = roll->found_count ? *slot_of(roll, object) : 0;
    return place ? (int32_t)roll->given_count + place - 1 : WEIR_NONE;
}

static bool make_room(roll *roll)
{
    if (2 * roll->found_count < roll->slot_count)
        return true;
    size_t count = MAX(2 * roll->slot_count, 64);
    int32_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    free(roll->slots);
    roll->slots = slots;
    roll->slot_count = count;
    for (size_t i = 0; i < roll->found_count; i++)
        *slot_of(roll, roll->found[i]) = (int32_t)i + 1;
    return true;
}

static weir_status enrol(roll *roll, uint8_t *object, weir_error *error)
{
    if (roll->given_count + roll->found_count >= INT32_MAX)
        return weir_fail(error, WEIR_FAILED, "there are too many objects for indices of 32 bits");
    uint8_t **added = make_room(roll) ? APPEND(roll->found, roll->found_count) : NULL;
    if (!added)
        return weir_no_memory(error);
    *added = object;
    *slot_of(roll, object) = (int32_t)roll->found_count;
    return WEIR_OK;
}

/* The usual case, in a loop with nothing else in it. Returns the first object from `index` on whose
 * single reference is not to a given object, or that is not given itself. */
static size_t skip_given(const roll *owners, size_t index, size_t offset, const roll *targets)
{
    while (index < owners->given_count &&
           is_given(targets, reference_at(owners->given + index * owners->size + offset)))
        index++;
    return index;
}

/* One attribute of the objects that have not been followed, up to `end`. */
static weir_status follow(weir_packing *packing, const weir_attribute *attribute, size_t end,
                          weir_error *error)
{
    const roll *owners = &packing->rolls[attribute->entity];
    roll *targets = &packing->rolls[attribute->target];
    bool many = attribute->traits & WEIR_MANY, read = attribute->traits & WEIR_READ;
    bool leads_on = read && attribute->traits & WEIR_REFERENCE;
    for (size_t i = owners->followed; i < end && (many || leads_on); i++) {
        if (!many && (i = skip_given(owners, i, attribute->offset, targets)) >= end)
            break;
        members own = members_of(roll_object(owners, i), attribute);
        if (own.count >= INT32_MAX || (read && own.count && !own.first))
            return weir_fail(error, WEIR_FAILED, "a list in %s is %s, with a count of %zu",
                             attribute->name, own.count < INT32_MAX ? "NULL" : "too long",
                             own.count);
        if (many)
            packing->counts[attribute->total] += own.count;
        for (size_t member = 0; leads_on && member < own.count; member++) {
            uint8_t *target = reference_at(own.first + member * sizeof(void *));
            if (!is_given(targets, target) && target && roll_search(targets, target) == WEIR_NONE)
                TRY(enrol(targets, target, error));
        }
    }
    return WEIR_OK;
}

/* Breadth first, so that a long chain needs no stack. */
static weir_status follow_all(weir_packing *packing, weir_error *error)
{
    const weir_schema *schema = packing->schema;
    for (bool more = true; more;) {
        more = false;
        for (size_t entity = 0; entity < schema->entity_count; entity++) {
            roll *roll = &packing->rolls[entity];
            size_t end = roll->given_count + roll->found_count;
            if (roll->followed == end)
                continue;
            for (size_t i = 0; i < schema->attribute_count; i++)
                if (schema->attributes[i].entity == entity)
                    TRY(follow(packing, &schema->attributes[i], end, error));
            packing->counts[entity] = roll->followed = end;
            more = true;
        }
    }
    return WEIR_OK;
}

weir_status packing_new(const weir_schema *schema, const weir_objects *given,
                        weir_packing **packing, weir_error *error)
{
    *packing = calloc(1, sizeof **packing + schema->entity_count * sizeof(roll));
    if (!*packing)
        return weir_no_memory(error);
    (*packing)->schema = schema;
    for (size_t i = 0; i < schema->entity_count; i++) {
        const weir_entity *entity = &schema->entities[i];
        if (given[i].count >= INT32_MAX || (given[i].count && !given[i].first))
            return weir_fail(error, WEIR_FAILED, "%zu of %s are given, which %s", given[i].count,
                             entity->name, given[i].first ? "is too many" : "lie at NULL");
        (*packing)->rolls[i] = (roll){.given = given[i].first,
                                      .given_count = given[i].count,
                                      .size = entity->size,
                                      .reciprocal = 1 / (double)entity->size};
    }
    return follow_all(*packing, error);
}

void weir_packing_free(weir_packing *packing)
{
    for (size_t i = 0; packing && i < packing->schema->entity_count; i++) {
        free(packing->rolls[i].found);
        free(packing->rolls[i].slots);
    }
    free(packing);
}
