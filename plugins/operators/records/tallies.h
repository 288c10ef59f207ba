/* The open windows of every key. Window n begins at n slides, in microseconds or in items. */
#ifndef RECORDS_TALLIES_H
#define RECORDS_TALLIES_H

#include <weir/value.h>

typedef struct tally {
    int64_t window, count;
    double sum, min, max;
} tally;

typedef struct series {
    char *name;     /* the key as JSON; empty for all those beyond the cap */
    int64_t seen;   /* items, where windows go by count */
    tally *tallies; /* by their rising windows */
    size_t count;
} series;

/* Starts zeroed. */
typedef struct tallies {
    series **all; /* sorted by name */
    size_t count;
} tallies;

series *tallies_find(const tallies *self, const char *name);
/* Finds it, or makes it. These two give NULL or false when out of memory. */
series *tallies_get(tallies *self, const char *name);
bool series_add(series *self, int64_t first_window, int64_t last_window, double value);
void series_drop_first(series *self);
/* Removes one series that is empty, or with NULL all that are. */
void tallies_tidy(tallies *self, const series *only);
void tallies_free(tallies *self);

/* NULL when out of memory. */
weir_value *tallies_save(const tallies *self);
bool tallies_restore(tallies *self, const weir_value *saved);

#endif
