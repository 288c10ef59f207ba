/* Following addresses, and noting what is read and written at them. */
#include "follow.h"

static array *add_array(nest *nest, variable *pointer)
{
    PUSH(nest->arrays, NEW(array, .variable = pointer));
    return pointer->role->array = LAST(nest->arrays);
}

value value_of_input(follower *self, variable *input)
{
    if (input->type->kind == TYPE_INTEGER)
        return opaque(self, range_of_input(input), true);
    if (!is_address(input->type))
        return (value){0};
    value base = just(0);
    base.array = add_array(self->nest, input);
    base.array->site = input->original ? input->original->name : NULL;
    base.array->size = input->type->kind == TYPE_ARRAY ? input->type->size : 0;
    return base;
}

static variable *add_input(follower *self, const char *name, const type *type, origin origin)
{
    variable *added = add_variable(self->nest, name, type, origin);
    added->role->value = value_of_input(self, added);
    return added;
}

static value replace(node *tree, variable *input)
{
    tree->kind = NODE_VARIABLE;
    tree->variable = input;
    tree->type = input->type;
    tree->children = (nodes){0};
    tree->word = NULL;
    tree->field = NULL;
    tree->callee = NULL;
    return input->role->value;
}

static int rank_of(const type *type)
{
    return type->kind == TYPE_ARRAY ? 1 + rank_of(type->element) : 0;
}

/* In a variable-length array only the program knows it, so it is asked with sizeof. */
static variable *stride_input(follower *self, const node *row, const array *whole)
{
    if (!whole || !whole->site) {
        refuse(self->nest, row, "the length of an array's rows is not known");
        return NULL;
    }
    const type *declared = whole->variable->original->type;
    int depth = 1 + rank_of(declared->element) - rank_of(row->type);
    const char *first_row = whole->site;
    for (int i = 0; i < depth; i++)
        first_row = text("%s[0]", first_row);
    const char *expression = text("sizeof %s / %ld", first_row, innermost(row->type)->size);
    EACH (known, self->nest->variables)
        if (same(known->role->expression, expression))
            return known;
    const char *name = text("%s_stride%s", whole->site, depth > 1 ? text("%d", depth) : "");
    variable *added = add_input(self, name, long_type(), PASSED);
    added->role->expression = expression;
    return added;
}

/* Kernels see arrays of arrays as flat, so a row's subscript gets its stride as a third child. */
static value size_of_row(follower *self, node *row, const array *whole)
{
    long unit = innermost(row->type)->size;
    node *stride = NEW(node, NODE_INTEGER, .type = long_type(), .parent = row,
                       .integer = unit ? row->type->size / unit : 0, .notes = NEW(notes, 0));
    variable *input = row->type->size ? NULL : stride_input(self, row, whole);
    PUSH(row->children, stride);
    return input ? calculate(self, "*", replace(stride, input), just(unit), long_type())
                 : just(row->type->size);
}

value advance(follower *self, value pointer, value index, value element_size)
{
    if (!pointer.array || !index.range)
        return (value){.is_private = pointer.is_private};
    value distance = calculate(self, "*", index, element_size, long_type());
    value moved = add_values(self, pointer, 1, distance);
    moved.array = pointer.array;
    moved.slot = pointer.slot;
    return moved;
}

value address_of(follower *self, node *place)
{
    if (place->kind == NODE_VARIABLE) {
        if (place->variable->role->origin == WRITTEN_INSIDE && !is_plain_struct(place->variable))
            refuse(self->nest, place, "it sets %s, whose address is taken", place->variable->name);
        return is_input(place->variable) ? place->variable->role->value
                                         : (value){.is_private = true};
    }
    if (is_operator(place, NODE_UNARY, "*"))
        return evaluate(self, child(place, 0));
    if (place->kind == NODE_MEMBER) {
        node *whole = child(place, 0);
        value start = same(place->word, ".") ? address_of(self, whole) : evaluate(self, whole);
        return advance(self, start, just(place->field->offset), just(1));
    }
    if (place->kind != NODE_INDEX) {
        evaluate(self, place);
        return (value){.is_private = true};
    }
    value start = evaluate(self, child(place, 0)), index = evaluate(self, child(place, 1));
    if (!is_address(child(place, 0)->type))
        refuse(self->nest, place, "it has a subscript before its array");
    return advance(self, start, index,
                   place->type->kind == TYPE_ARRAY ? size_of_row(self, place, start.array)
                                                   : just(place->type->size));
}

void touch(follower *self, const node *place, value address, bool is_write)
{
    long size = place->type->size;
    if (address.is_private)
        return;
    if (!address.array) {
        refuse(self->nest, place, "a pointer steps or changes in a way that cannot be followed");
        return;
    }
    address.array->is_written |= is_write;
    /* A whole struct is any one of its bytes, so that it meets each of its members. */
    const fact *facts = self->facts;
    self->weight->bytes += size;
    if (place->type->kind == TYPE_RECORD) {
        value byte = exactly(NULL, range_between(0, size - 1));
        facts = with_fact(with_fact(facts, byte.polynomial),
                          add_times(constant(size - 1), -1, byte.polynomial));
        address = advance(self, address, byte, just(1));
        size = 1;
    }

    PUSH(self->nest->accesses, NEW(contact, address, place->type, size, is_write, facts));
}

static const char *name_of_place(const node *place)
{
    if (place->kind == NODE_VARIABLE)
        return place->variable->name;
    if (!place->children.count)
        return "value";
    const char *whole = name_of_place(child(place, 0));
    return place->kind == NODE_MEMBER  ? text("%s_%s", whole, place->field->name)
           : place->kind == NODE_INDEX ? text("%s_item", whole)
                                       : whole;
}

/* What is the same in every iteration is read once by the host, which can then use it in bounds. */
static value fetch(follower *self, node *place, value address)
{
    EACH (known, self->nest->variables)
        if (known->role->origin == FETCHED && known->role->place.array == address.array &&
            known->role->place.range == address.range && same_type(known->type, place->type))
            return replace(place, known);
    variable *added = add_input(self, name_of_place(place), place->type, FETCHED);
    added->role->place = address;
    if (added->role->array && place->kind == NODE_UNARY &&
        address.array->variable->role->stands_for_variable) {
        added->role->array->site = address.array->site;
        added->original = address.array->variable->original;
    }
    return replace(place, added);
}

static value load_row(follower *self, node *place, value address)
{
    array *table = address.array;
    if (!table || innermost(table->variable->type->element)->kind != TYPE_POINTER) {
        refuse(self->nest, place, "it follows pointers that are kept in structs or variables");
        return (value){0};
    }
    if (!table->rows) {
        table->rows =
            add_array(self->nest, add_variable(self->nest, text("%s_rows", table->variable->name),
                                               place->type, DERIVED));
        table->rows->table = table;
    }
    value row = just(0);
    row.array = place->notes->rows = table->rows;
    row.slot = copy_of(&address, sizeof address);
    return row;
}

static bool is_pure(const node *tree)
{
    nodes parts = nodes_with_helpers(tree);
    EACH (part, parts)
        if (target_of(part) && is_inside(part, tree))
            return false;
    return true;
}

static const variable *root_of(const node *place)
{
    return place->kind == NODE_INDEX ? root_of(child(place, 0)) : place->variable;
}

/* An element of an array that the loop also sets is left to the proofs, which can tell more. */
static bool is_worth_fetching(const nest *nest, const node *place)
{
    if (place->kind != NODE_INDEX || place->type->kind == TYPE_POINTER)
        return place->type->kind != TYPE_RECORD;
    nodes parts = all_nodes(nest->loop);
    EACH (part, parts)
        if (part->kind == NODE_ASSIGN && root_of(child(part, 0)) == root_of(place))
            return false;
    return place->type->kind == TYPE_INTEGER;
}

value load(follower *self, node *place)
{
    size_t before = self->nest->accesses.count;
    value address = address_of(self, place);
    const type *type = place->type;
    if (type->kind == TYPE_ARRAY || self->nest->obstacle)
        return address;
    bool is_fixed = address.array && !address.slot && is_invariant(address.polynomial) &&
                    self->nest->accesses.count == before && is_pure(place);
    if (is_fixed && is_worth_fetching(self->nest, place))
        return fetch(self, place, address);
    touch(self, place, address, false);
    return type->kind == TYPE_POINTER ? load_row(self, place, address) : unknown(type);
}

value ask_if_given(follower *self, node *pointer)
{
    static const type flag = {TYPE_INTEGER, "int", .size = sizeof(int), .is_signed = true};
    value address = evaluate(self, pointer);
    array *whole = address.array;
    if (!whole || address.slot || address.range != range_just(0) || !is_pure(pointer)) {
        refuse(self->nest, pointer, "it tests a pointer that changes");
        return unknown(&flag);
    }
    if (!whole->is_given)
        whole->is_given = add_input(self, text("has_%s", whole->variable->name), &flag, DERIVED);
    return replace(pointer, whole->is_given);
}

static void find_extent(nest *nest, array *own)
{
    EACH (touched, nest->accesses)
        if (touched->address.array == own &&
            (!own->element_size || touched->size < own->element_size))
            own->element_size = touched->size;
    EACH (touched, nest->accesses) {
        if (touched->address.array != own)
            continue;
        range *reach = range_make(RANGE_SUM, touched->address.range,
                                  range_between(0, touched->size - own->element_size));
        own->offsets = own->offsets ? range_make(RANGE_EITHER, own->offsets, reach) : reach;
    }
    if (own->offsets && own->size)
        own->offsets =
            range_make(RANGE_AT_MOST, range_make(RANGE_AT_LEAST, own->offsets, range_just(0)),
                       range_just(own->size - own->element_size));
    if (own->offsets && !(own->offsets->has_low && own->offsets->has_high))
        refuse(nest, NULL, "the extent of %s is not known, since its subscripts depend on data",
               own->variable->name);
}

void find_extents(nest *nest)
{
    EACH (own, nest->arrays)
        find_extent(nest, own);
}
