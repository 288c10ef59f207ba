/* A node's inputs and attributes. */
#include "lower.h"

const value *optional_input(const lowering *self, size_t index)
{
    return index < self->node->input_count ? self->inputs[index] : NULL;
}

value input_of(const lowering *self, size_t index)
{
    const value *given = optional_input(self, index);
    REQUIRE(given, "input %zu is missing", index + 1);
    return *given;
}

const attribute *find_attribute(const lowering *self, const char *name)
{
    for (size_t i = 0; i < self->node->attribute_count; i++)
        if (strcmp(self->node->attributes[i].name, name) == 0)
            return &self->node->attributes[i];
    return NULL;
}

double number_of(const lowering *self, const char *name, double fallback)
{
    list given = list_of(self, name, NO_INPUT);
    return given.count > 0 ? given.of[0] : fallback;
}

int64_t integer_of(const lowering *self, const char *name, int64_t fallback)
{
    return to_integer(number_of(self, name, (double)fallback));
}

const char *text_of(const lowering *self, const char *name, const char *fallback)
{
    const attribute *given = find_attribute(self, name);
    return given && given->text ? given->text : fallback;
}

list list_of(const lowering *self, const char *name, size_t input)
{
    const attribute *given = find_attribute(self, name);
    if (!given && !optional_input(self, input))
        return (list){.count = -1};
    value numbers = given ? view_of(&given->numbers) : input_of(self, input);
    list made = {.count = (int)size_of(self, &numbers)};
    REQUIRE(numbers.data, "%s depends on the model's input, which is not supported", name);
    REQUIRE(made.count <= (int)COUNT(made.of), "%s is too long", name);
    for (int i = 0; i < made.count; i++)
        made.of[i] = element(&numbers, i);
    return made;
}

int64_t to_integer(double number)
{
    return (int64_t)fmax(fmin(number, 0x1p53), -0x1p53);
}

int axis_of(const lowering *self, double axis, int rank)
{
    REQUIRE(axis >= -rank && axis < rank, "there is no axis %g among %d", axis, rank);
    return (int)axis + ((int)axis < 0 ? rank : 0);
}
