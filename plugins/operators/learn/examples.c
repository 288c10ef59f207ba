/* A growing list of rows with their labels. */
#include <stdlib.h>
#include <string.h>

#include "examples.h"
#include "numbers.h"

/* Gives the place for the features. */
static double *append(examples *to, const weir_value *label)
{
    if (to->count == to->room) {
        size_t room = 2 * to->room + 16;
        double *features = reallocarray(to->features, room, to->width * sizeof *features);
        to->features = features ? features : to->features;
        weir_value **labels =
            features ? reallocarray(to->labels, room, sizeof(weir_value *)) : NULL;
        if (!labels)
            return NULL;
        to->labels = labels;
        to->room = room;
    }
    to->labels[to->count] = weir_value_share(label);
    return to->features + to->count++ * to->width;
}

bool examples_add(examples *to, const double *features, const weir_value *label)
{
    double *place = append(to, label);
    return place && memcpy(place, features, to->width * sizeof *features);
}

examples examples_part(const examples *of, size_t first, size_t count)
{
    return (examples){of->width, count, 0, of->features + first * of->width, of->labels + first};
}

void examples_drop(examples *from, size_t count)
{
    if (!count)
        return;
    for (size_t i = 0; i < count; i++)
        weir_value_free(from->labels[i]);
    from->count -= count;
    memmove(from->labels, from->labels + count, from->count * sizeof(weir_value *));
    memmove(from->features, from->features + count * from->width,
            from->count * from->width * sizeof *from->features);
}

void examples_free(examples *examples)
{
    examples_drop(examples, examples->count);
    free(examples->features);
    free(examples->labels);
}

weir_value *examples_save(const examples *examples)
{
    weir_value *list = weir_list();
    bool built = list;
    for (size_t i = 0; i < examples->count && built; i++)
        built = weir_list_add(list, weir_value_share(examples->labels[i])) &&
                weir_list_add(list, numbers_to_list(examples->features + i * examples->width,
                                                    WEIR_F64, examples->width));
    return value_if(built, list);
}

bool examples_restore(examples *to, const weir_value *saved)
{
    for (size_t i = 0; i < weir_count_of(saved); i += 2) {
        double *place = append(to, weir_list_get(saved, i));
        if (!place || !numbers_from_list(weir_list_get(saved, i + 1), place, WEIR_F64, to->width))
            return false;
    }
    return true;
}
