/* The genetic search, and the final rounds that keep luck from winning it.
 *
 * One child is bred at a time, from the best that have been measured so far. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "tune/tune.h"

enum {
    POPULATION = 8,
    FINALISTS = 3, /* besides the default */
    LEAST_ROUNDS = 3,
    MOST_ROUNDS = 12,
    ATTEMPTS = 200, /* at a child that is new */
    HOPELESS = 8,   /* times slower than the best: such a device is not tried again */
};

static const double FINAL_SHARE = 0.4; /* of the budget */
static const double MARGIN = 1.03;     /* over the default */
static const double CHOICE_COST = 0.005;

static size_t pick(tuner *self, size_t below)
{
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return (size_t)((self->random >> 32) * below >> 32);
}

/* Of two that are as fast, the one that is nearer the default is better. */
static double fitness(const genes *genes, const candidate *candidate)
{
    size_t choices = 0;
    for (size_t i = 0; i < genes->count; i++) {
        bool goes_on = i > 1 && i <= genes->placements && candidate->alleles[i - 1];
        choices += candidate->alleles[i] && !goes_on;
    }
    return mean_rate(candidate) / (1 + CHOICE_COST * (double)choices);
}

static int fitter_first(const void *a, const void *b, void *genes)
{
    double first = fitness(genes, *(candidate *const *)a);
    double second = fitness(genes, *(candidate *const *)b);
    return (first < second) - (first > second);
}

static void rank(tuner *self, candidate **list, size_t count)
{
    qsort_r(list, count, sizeof(candidate *), fitter_first, &self->genes);
}

static const candidate *find(const tuner *self, const uint8_t *alleles)
{
    for (size_t i = 0; i < self->count; i++)
        if (memcmp(self->candidates[i]->alleles, alleles, self->genes.count) == 0)
            return self->candidates[i];
    return NULL;
}

static weir_status try_new(tuner *self, const uint8_t *alleles, double seconds, weir_error *error)
{
    candidate *made = calloc(1, sizeof *made + self->genes.count);
    candidate **slot = made ? APPEND(self->candidates, self->count) : NULL;
    if (!slot) {
        free(made);
        return weir_no_memory(error);
    }
    *slot = made;
    made->alleles = memcpy(made + 1, alleles, self->genes.count);
    self->usual = self->usual ? self->usual : made;
    TRY(try_candidate(self, made, seconds, made == self->usual, error));
    /* A new best is measured again at once, or a lucky one would father all the rest. */
    rank(self, self->candidates, self->count);
    if (self->candidates[0] == made && self->count > 1)
        TRY(try_candidate(self, made, seconds, false, error));
    rank(self, self->candidates, self->count);
    return WEIR_OK;
}

/* Naming the default device would race a plan against itself, and luck could have it stored. */
static void choose_device(const genes *genes, uint8_t *alleles, size_t allele)
{
    alleles[0] = allele == genes->usual_device ? 0 : (uint8_t)allele;
}

/* The default, and then each device alone. Gives those worth trying further, as bits by allele. */
static weir_status seed(tuner *self, uint8_t *alleles, double seconds, uint64_t *hopeful,
                        weir_error *error)
{
    for (size_t i = 0; i <= self->genes.devices; i++) {
        choose_device(&self->genes, alleles, i);
        if (!find(self, alleles))
            TRY(try_new(self, alleles, seconds, error));
    }
    *hopeful = UINT64_MAX;
    for (size_t i = 1; i <= self->genes.devices; i++) {
        choose_device(&self->genes, alleles, i);
        if (HOPELESS * mean_rate(find(self, alleles)) < mean_rate(self->candidates[0]))
            *hopeful &= ~(UINT64_C(1) << i);
    }
    return WEIR_OK;
}

static const candidate *pick_parent(tuner *self)
{
    size_t among = MIN(self->count, POPULATION), a = pick(self, among), b = pick(self, among);
    const candidate *fitter = self->candidates[MIN(a, b)];
    return fitter->rejected ? self->usual : fitter;
}

/* The stages' devices count as one gene, and change in stretches, since every border between them
 * costs a transfer. */
static void mutate(tuner *self, uint8_t *alleles, uint64_t hopeful)
{
    const genes *genes = &self->genes;
    size_t folded = genes->placements ? genes->placements - 1 : 0;
    size_t first = pick(self, genes->count - folded), last = first += first > 1 ? folded : 0;
    if (first == 1 && genes->placements) {
        size_t a = 1 + pick(self, genes->placements), b = 1 + pick(self, genes->placements);
        first = MIN(a, b);
        last = MAX(a, b);
    }
    size_t allele = pick(self, genes->list[first].count + 1);
    if (first > genes->placements || hopeful >> allele & 1)
        memset(alleles + first, (int)allele, last - first + 1);
}

/* False if it finds no child that is new. */
static bool breed(tuner *self, uint8_t *child, uint64_t hopeful)
{
    const genes *genes = &self->genes;
    for (size_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        const candidate *parents[] = {pick_parent(self), pick_parent(self)};
        size_t border = pick(self, genes->placements + 1);
        for (size_t i = 0; i < genes->count; i++)
            child[i] = parents[i <= genes->placements ? i > border : pick(self, 2)]->alleles[i];
        for (size_t left = pick(self, 2) + attempt / POPULATION; left; left--)
            mutate(self, child, hopeful);
        choose_device(genes, child, child[0]);
        if (!find(self, child))
            return true;
    }
    return false;
}

static weir_status evolve(tuner *self, double seconds, double deadline, weir_error *error)
{
    uint8_t *alleles = calloc(self->genes.count, 1);
    uint64_t hopeful = 0;
    weir_status status =
        alleles ? seed(self, alleles, seconds, &hopeful, error) : weir_no_memory(error);
    while (status == WEIR_OK && now() < deadline && breed(self, alleles, hopeful))
        status = try_new(self, alleles, seconds, error);
    free(alleles);
    return status;
}

/* On a busy machine, a lead in the mean alone is often luck. */
static bool is_clear_win(const candidate *finalist, const candidate *usual)
{
    return mean_rate(finalist) > MARGIN * mean_rate(usual) &&
           4 * finalist->wins >= 3 * finalist->trials;
}

/* They take turns with the default, afresh. The slowest of them leaves after every other round. */
static weir_status hold_final(tuner *self, double seconds, double deadline,
                              const candidate **winner, weir_error *error)
{
    candidate *finalists[FINALISTS], *usual = self->usual;
    size_t count = 0;
    for (size_t i = 0; i < self->count && count < FINALISTS; i++) {
        candidate *next = self->candidates[i];
        if (next != usual && mean_rate(next) * MARGIN > mean_rate(usual))
            finalists[count++] = next;
    }
    for (size_t i = 0; i < count; i++)
        *finalists[i] = (candidate){.alleles = finalists[i]->alleles};
    if (count)
        *usual = (candidate){.alleles = usual->alleles};
    for (size_t round = 0;
         count && round < MOST_ROUNDS && (round < LEAST_ROUNDS || now() < deadline); round++) {
        TRY(try_candidate(self, usual, seconds, false, error));
        for (size_t i = 0; i < count; i++) {
            TRY(try_candidate(self, finalists[i], seconds, round == 0, error));
            finalists[i]->wins += finalists[i]->latest > usual->latest;
        }
        rank(self, finalists, count);
        count -= count > 1 && round % 2;
        while (count && finalists[count - 1]->rejected)
            count--;
    }
    *winner = count && is_clear_win(finalists[0], usual) ? finalists[0] : usual;
    return WEIR_OK;
}

weir_status search_plans(tuner *self, const candidate **winner, weir_error *error)
{
    double start = now(), budget = self->options.budget;
    double seconds = MIN(budget / 150, 2);
    TRY(evolve(self, seconds, start + (1 - FINAL_SHARE) * budget, error));
    return hold_final(self, 2 * seconds, start + budget - 6 * seconds, winner, error);
}
