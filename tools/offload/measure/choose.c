/* Choosing the loops to move, by the search of weir/search.h. Each safe loop is a gene. */
#include <weir/search.h>

#include "../runtime/offload.h"
#include "measure.h"

enum {
    MOST_GENES = 40,
    COMPILING = 60, /* seconds that a first run is given besides */
};

typedef struct chooser {
    const job *job;
    findings *found;
    nests genes; /* the most intense first */
    reference original;
    const char *original_folder, *trial_folder;
    uint8_t built[MOST_GENES], warm[MOST_GENES];
    double quickest;     /* seconds, of any candidate */
    bool has_lost_genes; /* the last run told of kernels that do not build */
} chooser;

static verdict *verdict_of(const chooser *self, const nest *own)
{
    return &self->found->verdicts[place_of(self->job->nests.items, self->job->nests.count, own)];
}

static int most_intense_first(const void *a, const void *b, void *user)
{
    const nest *first = *(nest *const *)a, *second = *(nest *const *)b;
    const verdict *own = verdict_of(user, first), *other = verdict_of(user, second);
    double lead = own->share - other->share;
    if (lead == 0)
        lead = intensity_of(first) - intensity_of(second);
    return lead != 0 ? (lead < 0) - (lead > 0) : (own > other) - (own < other);
}

static nests chosen_by(const chooser *self, const uint8_t *alleles)
{
    nests chosen = {0};
    for (size_t i = 0; i < self->genes.count; i++)
        if (alleles[i] && !self->genes.items[i]->obstacle)
            PUSH(chosen, self->genes.items[i]);
    return chosen;
}

/* A loop that has had its turn, and has never gone to the device, is not tried again. */
static void normalize(void *user, uint8_t *alleles)
{
    const chooser *self = user;
    for (size_t i = 0; i < self->genes.count; i++) {
        const verdict *seen = verdict_of(self, self->genes.items[i]);
        alleles[i] &= !seen->is_logged || seen->on_device ||
                      (seen->refusal && strstr(seen->refusal, "little work"));
    }
    nests kept = outermost_of(chosen_by(self, alleles));
    for (size_t i = 0; i < self->genes.count; i++)
        alleles[i] = HAS(kept, self->genes.items[i]);
}

/* The intense loops change most often. One that is taken frees itself of those around it. */
static void mutate(void *user, weir_search *search, uint8_t *alleles)
{
    const chooser *self = user;
    size_t count = self->genes.count,
           place = weir_search_pick(search, 1 + weir_search_pick(search, 2 * count)) % count;
    alleles[place] ^= 1;
    for (size_t i = 0; i < count && alleles[place]; i++)
        alleles[i] &= !lies_within(self->genes.items[place], self->genes.items[i]);
}

static void lose_gene(chooser *self, const char *name, const char *cause)
{
    EACH (own, self->genes) {
        if (same(own->name, name) && !own->obstacle) {
            own->obstacle = cause;
            self->has_lost_genes = true;
        }
    }
}

static void read_log(chooser *self, const char *path, nests chosen)
{
    findings *found = self->found;
    EACH (own, chosen)
        *verdict_of(self, own) =
            (verdict){.was_tried = true, .is_logged = true, .share = verdict_of(self, own)->share};
    char *rest = (char *)read_whole(path, NULL);
    for (char *row; rest && (row = strsep(&rest, "\n")) && strchr(row, '\t');) {
        const char *name = strsep(&row, "\t");
        unsigned long first = strtoul(row, &row, 10), second = strtoul(row, &row, 10);
        if (same(name, "device")) {
            found->launches = first;
            found->bytes_up = second;
            found->bytes_down = strtoul(row, &row, 10);
            found->device = row + (*row != '\0');
        } else if (begins(row, "\t" OFFLOAD_UNBUILT)) {
            lose_gene(self, name, row + 1);
        }
        EACH (own, chosen) {
            if (same(own->name, name)) {
                verdict_of(self, own)->on_device = (long)first;
                verdict_of(self, own)->on_host = (long)second;
                verdict_of(self, own)->refusal = second && *row ? row + 1 : NULL;
            }
        }
    }
}

static const char *places_of(nests chosen)
{
    words places = {0};
    EACH (own, chosen)
        PUSH(places, own->place);
    return joined(places, " ");
}

/* WEIR_DROPPED if it is wrong, hopelessly slow, or only the original over again. */
static weir_status run_candidate(chooser *self, const char *folder, nests chosen, bool is_cold,
                                 double *seconds, weir_error *error)
{
    const char *log = text("%s/log", self->job->scratch);
    outcome ran;
    remove(log);
    TRY(run_program(self->job, folder, text("WEIR_OFFLOAD_LOG=%s", log),
                    2 * self->original.first.seconds + (is_cold ? COMPILING : 2), &ran, error));
    const char *difference = ran.is_late ? NULL : find_difference(&self->original, &ran);
    forget_outputs(&ran);
    *seconds = ran.seconds;
    EACH (own, chosen)
        verdict_of(self, own)->was_tried = true;
    if (!ran.is_late)
        read_log(self, log, chosen);
    if (self->has_lost_genes)
        return WEIR_DROPPED;
    bool is_idle = same(self->found->device, "none") ||
                   (!ran.is_late && self->found->device && !self->found->launches);
    if (difference)
        PUSH(self->found->remarks,
             text("Rejected, with %s moved: %s.", places_of(chosen), difference));
    note("%s: %s", places_of(chosen),
         difference    ? text("rejected: %s", difference)
         : ran.is_late ? "too slow"
         : is_idle     ? "stayed on the host"
                       : text("%.3g s%s", ran.seconds, is_cold ? ", compiling" : ""));
    return difference || ran.is_late || is_idle ? WEIR_DROPPED : WEIR_OK;
}

static weir_status reject_unbuilt(chooser *self, nests chosen)
{
    EACH (own, chosen)
        verdict_of(self, own)->is_unbuilt = true;
    PUSH(self->found->remarks,
         text("Rejected, with %s moved: it cannot be built.", places_of(chosen)));
    return WEIR_DROPPED;
}

/* Every candidate has all the kernels that build, so that the device compiles them once. */
static weir_status measure_candidate(chooser *self, const uint8_t *alleles, double *seconds,
                                     weir_error *error)
{
    nests chosen = chosen_by(self, alleles);
    if (memcmp(self->built, alleles, self->genes.count) != 0) {
        uint8_t all[MOST_GENES];
        memset(all, 1, sizeof all);
        TRY(write_project(self->job, self->trial_folder, chosen, chosen_by(self, all), error));
        weir_status status = make_program(self->job, self->trial_folder, false, error);
        memcpy(self->built, alleles, self->genes.count);
        TRY(status == WEIR_INVALID ? reject_unbuilt(self, chosen) : status);
    }
    bool is_cold = false;
    for (size_t i = 0; i < self->genes.count; i++) {
        is_cold |= alleles[i] && !self->warm[i];
        self->warm[i] |= alleles[i];
    }
    if (is_cold)
        TRY(run_candidate(self, self->trial_folder, chosen, true, seconds, error));
    TRY(run_candidate(self, self->trial_folder, chosen, false, seconds, error));
    self->quickest = *seconds < self->quickest ? *seconds : self->quickest;
    return WEIR_OK;
}

/* A slow original that is far behind would use up the budget to no purpose. */
static weir_status measure(void *user, const weir_search_trial *trial, double *rate,
                           weir_error *error)
{
    chooser *self = user;
    double seconds = self->original.first.seconds;
    if (chosen_by(self, trial->alleles).count) {
        weir_status status = measure_candidate(self, trial->alleles, &seconds, error);
        if (self->has_lost_genes) { /* the compiler's complaints were in its time and its output */
            self->has_lost_genes = false;
            memset(self->built, 0, sizeof self->built);
            memset(self->warm, 0, sizeof self->warm);
            return measure(user, trial, rate, error);
        }
        TRY(status);
    } else if (!trial->thorough &&
               (seconds < self->job->budget / 30 || seconds < 2 * self->quickest)) {
        outcome ran;
        TRY(run_program(self->job, self->original_folder, NULL, 0, &ran, error));
        forget_outputs(&ran);
        seconds = ran.seconds;
    }
    *rate = 1 / seconds;
    return WEIR_OK;
}

/* Nothing; the most intense loop; all the hot ones; and all, which keeps most on the device. Each
 * is tried again without the loops that turn out not to go, which makes way for those inside. */
static weir_status seed(chooser *self, weir_search *search, weir_error *error)
{
    for (int round = 0; round < 7; round++) {
        uint8_t alleles[MOST_GENES] = {0};
        int kind = round > 3 ? round - 3 : round;
        double rate;
        for (size_t i = 0; i < self->genes.count; i++) {
            const nest *own = self->genes.items[i];
            alleles[i] = kind == 3 || (kind == 2 && verdict_of(self, own)->share >= HOT) ||
                         (kind == 1 && (!i || lies_within(self->genes.items[0], own)));
        }
        normalize(self, alleles);
        TRY(weir_search_try(search, alleles, &rate, error));
    }
    return WEIR_OK;
}

static weir_status search_loops(chooser *self, weir_error *error)
{
    weir_search_options options = {.size = sizeof options,
                                   .genes = self->genes.count,
                                   .budget = self->job->budget,
                                   .user = self,
                                   .measure = measure,
                                   .mutate = mutate,
                                   .normalize = normalize};
    weir_search_result result = {.size = sizeof result};
    weir_search *search;
    TRY(weir_search_new(&options, &search, error));
    weir_status status = seed(self, search, error);
    if (status == WEIR_OK && (status = weir_search_finish(search, &result, error)) == WEIR_OK) {
        self->found->moved = chosen_by(self, result.alleles);
        self->found->before = 1 / result.default_rate;
        self->found->after = 1 / result.rate;
        self->found->candidates = result.candidates - 1;
    }
    weir_search_free(search);
    return status;
}

static weir_status learn_original(chooser *self, weir_error *error)
{
    const job *job = self->job;
    reference *original = &self->original;
    TRY(write_project(job, self->original_folder, (nests){0}, (nests){0}, error));
    TRY(make_program(job, self->original_folder, false, error));
    TRY(run_program(job, self->original_folder, NULL, 0, &original->first, error));
    if (!has_succeeded(&original->first)) {
        print_escaped(stderr, text("%.2000s", original->first.outputs.items[1]->bytes), true);
        return weir_fail(error, WEIR_INVALID, "the original program %s; does it need --run 'ARGS'?",
                         ending_of(&original->first));
    }
    note("the original takes %.3g s", original->first.seconds);
    self->found->before = self->quickest = original->first.seconds;
    self->found->is_measured = true;
    original->tolerance = job->tolerance;
    original->reads_clock = calls_any(
        &job->program,
        "clock clock_gettime gettimeofday time times timespec_get getrusage omp_get_wtime");
    if (seeds_by_time(&job->program))
        PUSH(self->found->remarks, "The program seeds its random numbers by the time, so time() "
                                   "stood still in the trials.");
    return profile(job, self->found, &original->second, error);
}

/* Its own kernels are compiled now, so that its first run is a quick one. */
static weir_status confirm(chooser *self, weir_error *error)
{
    const char *folder = text("%s/final", self->job->scratch);
    nests *moved = &self->found->moved;
    double seconds;
    if (moved->count) {
        TRY(write_project(self->job, folder, *moved, *moved, error));
        TRY(make_program(self->job, folder, false, error));
        weir_status status = run_candidate(self, folder, *moved, true, &seconds, error);
        if (status == WEIR_DROPPED)
            *moved = (nests){0};
        else
            TRY(status);
    }
    return write_project(self->job, self->job->output, *moved, *moved, error);
}

weir_status choose_by_measuring(job *job, findings *found, weir_error *error)
{
    chooser self = {job, found, .original_folder = text("%s/original", job->scratch),
                    .trial_folder = text("%s/trial", job->scratch)};
    TRY(learn_original(&self, error));
    const char *unsteady = find_difference(&self.original, &self.original.second);
    if (unsteady)
        return weir_fail(
            error, WEIR_INVALID,
            "two runs of the original differ, so nothing can be checked against it: %s", unsteady);
    EACH (own, job->nests)
        if (!own->obstacle)
            PUSH(self.genes, own);
    if (self.genes.count) {
        qsort_r(self.genes.items, self.genes.count, sizeof *self.genes.items, most_intense_first,
                &self);
        self.genes.count = self.genes.count < MOST_GENES ? self.genes.count : MOST_GENES;
        TRY(search_loops(&self, error));
    }
    return confirm(&self, error);
}
