/* The genetic search, and the final rounds that keep luck from winning it.
 *
 * One child is bred at a time, from the best that have been measured so far. */
#include <stdlib.h>
#include <string.h>

#include <weir/search.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"

enum {
    POPULATION = 8,
    FINALISTS = 3, /* besides the default */
    LEAST_ROUNDS = 3,
    MOST_ROUNDS = 12,
    ATTEMPTS = 200, /* at a child that is new */
};

static const double FINAL_SHARE = 0.4; /* of the budget */
static const double MARGIN = 1.03;     /* over the default */
static const double CHOICE_COST = 0.005;

typedef struct candidate {
    uint8_t *alleles;
    double total; /* of its rates */
    double latest;
    size_t trials;
    size_t wins; /* rounds of the final in which it beat the default */
    bool rejected;
} candidate;

struct weir_search {
    weir_search_options options;
    double start, seconds;  /* the latter for one trial */
    candidate **candidates; /* all that were tried, the fittest first */
    size_t count;
    candidate *usual; /* the default */
    uint64_t random;
};

size_t weir_search_pick(weir_search *self, size_t below)
{
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return (size_t)((self->random >> 32) * below >> 32);
}

static double mean_rate(const candidate *candidate)
{
    return candidate->rejected || !candidate->trials ? 0
                                                     : candidate->total / (double)candidate->trials;
}

/* Of two that are as fast, the one that is nearer the default is better. */
static double fitness(const weir_search_options *options, const candidate *candidate)
{
    size_t choices = options->distance ? options->distance(options->user, candidate->alleles) : 0;
    for (size_t i = 0; !options->distance && i < options->genes; i++)
        choices += candidate->alleles[i] != 0;
    return mean_rate(candidate) / (1 + CHOICE_COST * (double)choices);
}

static int fitter_first(const void *a, const void *b, void *options)
{
    double first = fitness(options, *(candidate *const *)a);
    double second = fitness(options, *(candidate *const *)b);
    return (first < second) - (first > second);
}

static void rank(weir_search *self, candidate **list, size_t count)
{
    qsort_r(list, count, sizeof(candidate *), fitter_first, &self->options);
}

static const candidate *find(const weir_search *self, const uint8_t *alleles)
{
    for (size_t i = 0; i < self->count; i++)
        if (memcmp(self->candidates[i]->alleles, alleles, self->options.genes) == 0)
            return self->candidates[i];
    return NULL;
}

static weir_status try_candidate(weir_search *self, candidate *candidate, double seconds,
                                 bool thorough, weir_error *error)
{
    weir_search_trial trial = {sizeof trial, candidate->alleles, seconds, thorough};
    double rate = 0;
    weir_status status = self->options.measure(self->options.user, &trial, &rate, error);
    candidate->rejected = status == WEIR_DROPPED;
    candidate->total += candidate->latest = rate;
    candidate->trials++;
    return candidate->rejected ? WEIR_OK : status;
}

static weir_status try_new(weir_search *self, const uint8_t *alleles, weir_error *error)
{
    candidate *made = calloc(1, sizeof *made + self->options.genes);
    candidate **slot = made ? APPEND(self->candidates, self->count) : NULL;
    if (!slot) {
        free(made);
        return weir_no_memory(error);
    }
    *slot = made;
    made->alleles = memcpy(made + 1, alleles, self->options.genes);
    self->usual = self->usual ? self->usual : made;
    TRY(try_candidate(self, made, self->seconds, made == self->usual, error));
    /* A new best is measured again at once, or a lucky one would father all the rest. */
    rank(self, self->candidates, self->count);
    if (self->candidates[0] == made && self->count > 1)
        TRY(try_candidate(self, made, self->seconds, false, error));
    rank(self, self->candidates, self->count);
    return WEIR_OK;
}

static const candidate *pick_parent(weir_search *self)
{
    size_t among = MIN(self->count, POPULATION), a = weir_search_pick(self, among),
           b = weir_search_pick(self, among);
    const candidate *fitter = self->candidates[MIN(a, b)];
    return fitter->rejected ? self->usual : fitter;
}

/* False if it finds no child that is new. */
static bool breed(weir_search *self, uint8_t *child)
{
    const weir_search_options *options = &self->options;
    for (size_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        const candidate *parents[] = {pick_parent(self), pick_parent(self)};
        size_t border = weir_search_pick(self, options->ordered);
        for (size_t i = 0; i < options->genes; i++)
            child[i] =
                parents[i < options->ordered ? i > border : weir_search_pick(self, 2)]->alleles[i];
        for (size_t left = weir_search_pick(self, 2) + attempt / POPULATION; left; left--)
            options->mutate(options->user, self, child);
        if (options->normalize)
            options->normalize(options->user, child);
        if (!find(self, child))
            return true;
    }
    return false;
}

static weir_status evolve(weir_search *self, double deadline, weir_error *error)
{
    uint8_t *alleles = calloc(self->options.genes, 1);
    weir_status status = alleles ? WEIR_OK : weir_no_memory(error);
    while (status == WEIR_OK && now() < deadline && breed(self, alleles))
        status = try_new(self, alleles, error);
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
static weir_status hold_final(weir_search *self, double seconds, double deadline,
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

weir_status weir_search_new(const weir_search_options *options, weir_search **search,
                            weir_error *error)
{
    weir_search made = {.start = now()};
    *search = NULL;
    if (!ADOPT(&made.options, options))
        return fail_too_new(error, "an option of the search");
    if (!made.options.genes || !made.options.measure || !made.options.mutate)
        return weir_fail(error, WEIR_INVALID, "a search needs genes, `measure` and `mutate`");
    made.seconds = MIN(made.options.budget / 150, 2);
    if (!(*search = malloc(sizeof made)))
        return weir_no_memory(error);
    **search = made;
    return WEIR_OK;
}

weir_status weir_search_try(weir_search *self, const uint8_t *alleles, double *rate,
                            weir_error *error)
{
    if (!find(self, alleles))
        TRY(try_new(self, alleles, error));
    *rate = mean_rate(find(self, alleles));
    return WEIR_OK;
}

weir_status weir_search_finish(weir_search *self, weir_search_result *result, weir_error *error)
{
    if (!self->usual)
        return weir_fail(error, WEIR_INVALID, "a search needs a default to start from");
    double budget = self->options.budget;
    const candidate *winner;
    TRY(evolve(self, self->start + (1 - FINAL_SHARE) * budget, error));
    TRY(hold_final(self, 2 * self->seconds, self->start + budget - 6 * self->seconds, &winner,
                   error));
    weir_search_result whole = {result->size, winner->alleles, mean_rate(winner),
                                mean_rate(self->usual), self->count};
    copy_versioned(result, result->size, &whole, sizeof whole);
    return WEIR_OK;
}

void weir_search_free(weir_search *self)
{
    if (!self)
        return;
    while (self->count)
        free(self->candidates[--self->count]);
    free(self->candidates);
    free(self);
}
