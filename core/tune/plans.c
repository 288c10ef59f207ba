/* What the search needs to know of plans: where to start, and how they change. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "tune/tune.h"

enum {
    HOPELESS = 8 /* times slower than the best: such a device is not tried again */
};

/* A stretch of stages with devices of their own is one choice. */
static size_t count_choices(void *user, const uint8_t *alleles)
{
    const genes *genes = &((tuner *)user)->genes;
    size_t choices = 0;
    for (size_t i = 0; i < genes->count; i++) {
        bool goes_on = i > 1 && i <= genes->placements && alleles[i - 1];
        choices += alleles[i] && !goes_on;
    }
    return choices;
}

/* Naming the default device would race a plan against itself, and luck could have it stored. */
static void drop_usual_device(void *user, uint8_t *alleles)
{
    if (alleles[0] == ((tuner *)user)->genes.usual_device)
        alleles[0] = 0;
}

/* The default, and then each device alone. */
static weir_status seed(tuner *self, weir_search *search, uint8_t *alleles, weir_error *error)
{
    double rates[MAX_DEVICES + 1], best = 0;
    for (size_t i = 0; i <= self->genes.devices; i++) {
        alleles[0] = (uint8_t)i;
        drop_usual_device(self, alleles);
        TRY(weir_search_try(search, alleles, &rates[i], error));
        best = MAX(best, rates[i]);
    }
    self->hopeful = UINT64_MAX;
    for (size_t i = 1; i <= self->genes.devices; i++)
        if (HOPELESS * rates[i] < best)
            self->hopeful &= ~(UINT64_C(1) << i);
    return WEIR_OK;
}

/* The stages' devices count as one gene, and change in stretches, since every border between them
 * costs a transfer. */
static void mutate(void *user, weir_search *search, uint8_t *alleles)
{
    const tuner *self = user;
    const genes *genes = &self->genes;
    size_t folded = genes->placements ? genes->placements - 1 : 0;
    size_t first = weir_search_pick(search, genes->count - folded),
           last = first += first > 1 ? folded : 0;
    if (first == 1 && genes->placements) {
        size_t a = 1 + weir_search_pick(search, genes->placements),
               b = 1 + weir_search_pick(search, genes->placements);
        first = MIN(a, b);
        last = MAX(a, b);
    }
    size_t allele = weir_search_pick(search, genes->list[first].count + 1);
    if (first > genes->placements || self->hopeful >> allele & 1)
        memset(alleles + first, (int)allele, last - first + 1);
}

weir_status search_plans(tuner *self, weir_search_result *result, weir_error *error)
{
    weir_search_options options = {
        .size = sizeof options,
        .genes = self->genes.count,
        .ordered = self->genes.placements + 1,
        .budget = self->options.budget,
        .user = self,
        .measure = try_plan,
        .mutate = mutate,
        .normalize = drop_usual_device,
        .distance = count_choices,
    };
    TRY(weir_search_new(&options, &self->search, error));
    uint8_t *alleles = calloc(self->genes.count, 1);
    weir_status status = alleles ? seed(self, self->search, alleles, error) : weir_no_memory(error);
    free(alleles);
    TRY(status);
    return weir_search_finish(self->search, result, error);
}
