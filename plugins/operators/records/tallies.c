/* The open windows of every key. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tallies.h"

/* Its place, or the one that it would have. */
static size_t place_of(const tallies *self, const char *name)
{
    size_t low = 0, high = self->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(self->all[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

series *tallies_find(const tallies *self, const char *name)
{
    size_t place = place_of(self, name);
    return place < self->count && !strcmp(self->all[place]->name, name) ? self->all[place] : NULL;
}

series *tallies_get(tallies *self, const char *name)
{
    series *found = tallies_find(self, name);
    if (found)
        return found;
    series **grown = realloc(self->all, (self->count + 1) * sizeof *grown);
    if (!grown)
        return NULL;
    self->all = grown;
    series *added = calloc(1, sizeof *added + strlen(name) + 1);
    if (!added)
        return NULL;
    added->name = memcpy(added + 1, name, strlen(name) + 1);
    size_t place = place_of(self, name);
    memmove(grown + place + 1, grown + place, (self->count++ - place) * sizeof *grown);
    return grown[place] = added;
}

static tally *insert(series *self, size_t place, int64_t window)
{
    tally *grown = realloc(self->tallies, (self->count + 1) * sizeof *grown);
    if (!grown)
        return NULL;
    self->tallies = grown;
    memmove(grown + place + 1, grown + place, (self->count++ - place) * sizeof *grown);
    grown[place] = (tally){window, 0, 0, INFINITY, -INFINITY};
    return &grown[place];
}

bool series_add(series *self, int64_t first_window, int64_t last_window, double value)
{
    size_t place = self->count;
    while (place && self->tallies[place - 1].window >= first_window)
        place--;
    for (int64_t window = first_window; window <= last_window; window++, place++) {
        bool is_open = place < self->count && self->tallies[place].window == window;
        tally *tally = is_open ? &self->tallies[place] : insert(self, place, window);
        if (!tally)
            return false;
        tally->count++;
        tally->sum += value;
        tally->min = fmin(tally->min, value);
        tally->max = fmax(tally->max, value);
    }
    return true;
}

void series_drop_first(series *self)
{
    memmove(self->tallies, self->tallies + 1, --self->count * sizeof *self->tallies);
}

static void series_free(series *self)
{
    free(self->tallies);
    free(self);
}

void tallies_tidy(tallies *self, const series *only)
{
    size_t kept = only ? place_of(self, only->name) : 0, end = only ? kept + 1 : self->count;
    for (size_t i = kept; i < end; i++) {
        if (self->all[i]->count)
            self->all[kept++] = self->all[i];
        else
            series_free(self->all[i]);
    }
    if (kept < end)
        memmove(self->all + kept, self->all + end, (self->count - end) * sizeof *self->all);
    self->count -= end - kept;
}

void tallies_free(tallies *self)
{
    for (size_t i = 0; i < self->count; i++)
        series_free(self->all[i]);
    free(self->all);
}

/* A series is saved as one list: its name, `seen`, and the five members of each tally. */
static bool save_series(const series *self, weir_value *list)
{
    bool built =
        weir_list_add(list, weir_text(self->name)) && weir_list_add(list, weir_int(self->seen));
    for (const tally *at = self->tallies; built && at < self->tallies + self->count; at++)
        built = weir_list_add(list, weir_int(at->window)) &&
                weir_list_add(list, weir_int(at->count)) &&
                weir_list_add(list, weir_real(at->sum)) &&
                weir_list_add(list, weir_real(at->min)) && weir_list_add(list, weir_real(at->max));
    return built;
}

weir_value *tallies_save(const tallies *self)
{
    weir_value *saved = weir_list();
    for (size_t i = 0; i < self->count && saved; i++) {
        weir_value *list = weir_list();
        bool built = save_series(self->all[i], list);
        if (!weir_list_add(saved, list) || !built) {
            weir_value_free(saved);
            saved = NULL;
        }
    }
    return saved;
}

/* A sum that has overflowed is saved as null. */
static double real_at(const weir_value *list, size_t index)
{
    const weir_value *value = weir_list_get(list, index);
    return weir_type_of(value) == WEIR_VALUE_NULL ? NAN : weir_as_real(value);
}

bool tallies_restore(tallies *self, const weir_value *saved)
{
    for (size_t i = 0; i < weir_count_of(saved); i++) {
        const weir_value *list = weir_list_get(saved, i);
        const char *name = weir_as_text(weir_list_get(list, 0));
        series *series = tallies_get(self, name ? name : "");
        if (!series)
            return false;
        series->seen = weir_as_int(weir_list_get(list, 1));
        for (size_t at = 2; at < weir_count_of(list); at += 5) {
            tally *added = insert(series, series->count, 0);
            if (!added)
                return false;
            *added = (tally){weir_as_int(weir_list_get(list, at)),
                             weir_as_int(weir_list_get(list, at + 1)), real_at(list, at + 2),
                             real_at(list, at + 3), real_at(list, at + 4)};
        }
    }
    return true;
}
