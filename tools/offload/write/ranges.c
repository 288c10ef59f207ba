/* Recipes for ranges, as host code. */
#include "write.h"

enum {
    LONGEST = 72 /* of a range's code, above which its parts get names */
};

void foresee_range(range_writer *self, range *wanted)
{
    if (!wanted || !wanted->a)
        return;
    if (HAS(self->seen, wanted)) {
        INCLUDE(self->repeated, wanted);
        return;
    }
    PUSH(self->seen, wanted);
    foresee_range(self, wanted->a);
    foresee_range(self, wanted->b);
}

static const char *end_code(long end)
{
    return end == OFFLOAD_LEAST  ? "OFFLOAD_LEAST"
           : end == OFFLOAD_MOST ? "OFFLOAD_MOST"
                                 : text("%ld", end);
}

/* What it is to some loop's counter, or NULL. */
static const char *meaning_of(const nest *nest, const range *wanted)
{
    nodes parts = nodes_with_helpers(nest->loop);
    EACH (part, parts) {
        const counting *loop = part->notes->counting;
        if (loop && (loop->symbol->range == wanted || loop->trips == wanted))
            return text("%s_%s", loop->variable->name, loop->trips == wanted ? "trips" : "range");
    }
    return NULL;
}

static const char *give_name(range_writer *self, range *wanted, const char *meaning,
                             const char *code)
{
    const char *name = text("%s_", meaning ? meaning : "");
    bool is_taken = !meaning;
    EACH (other, self->names)
        is_taken |= same(other, name);
    if (is_taken)
        name = text("%s%zu_", meaning ? meaning : "range", self->names.count + 1);
    line(self->page, "const offload_range %s =%s%s;", name,
         strlen(code) > LONGEST - 10 ? "\n        " : " ", code);
    PUSH(self->named, wanted);
    PUSH(self->names, name);
    return name;
}

const char *range_code(range_writer *self, range *wanted)
{
    offload_range known = wanted->constant;
    if (wanted->recipe == RANGE_INPUT)
        return text("offload_just(%s)", wanted->input->name);
    if (wanted->recipe == RANGE_CONSTANT)
        return known.low == known.high
                   ? text("offload_just(%s)", end_code(known.low))
                   : text("offload_between(%s, %s)", end_code(known.low), end_code(known.high));
    size_t place = place_of(self->named.items, self->named.count, wanted);
    if (place != NONE)
        return self->names.items[place];
    const char *first = range_code(self, wanted->a), *second = range_code(self, wanted->b);
    const char *code = text("%s(%s, %s)", recipe_name(wanted->recipe), first, second);
    const char *meaning = meaning_of(self->nest, wanted);
    return meaning || HAS(self->repeated, wanted) || strlen(code) > LONGEST / 2
               ? give_name(self, wanted, meaning, code)
               : code;
}
