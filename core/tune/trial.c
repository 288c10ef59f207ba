/* Measuring one candidate, and checking its results. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/value.h"
#include "tune/tune.h"

static const double WARM_UP = 0.08; /* seconds, for batches and pools to grow */
static const double PATIENCE = 8;   /* times the default's span */

/* Ends with NULL. The caller frees the array. */
static const char **tunables_of(const genes *genes, const uint8_t *alleles)
{
    const char **tunables = calloc(genes->count + 1, sizeof *tunables), **next = tunables;
    for (size_t i = 0; tunables && i < genes->count; i++)
        if (alleles[i])
            *next++ = genes->list[i].choices[alleles[i] - 1];
    return tunables;
}

weir_value *list_choices(const genes *genes, const uint8_t *alleles)
{
    const char **tunables = tunables_of(genes, alleles);
    weir_value *list = weir_list();
    bool built = tunables;
    for (size_t i = 0; built && tunables[i]; i++)
        built = weir_list_add(list, weir_text(tunables[i]));
    free(tunables);
    return value_unless_failed(list, built);
}

/* Gives work a second. With the run's lock held. The default plan shows how long to wait for the
 * others, once they have compiled. */
static weir_status watch(tuner *self, weir_run *run, double seconds, uint64_t least_inputs,
                         double *rate, weir_error *error)
{
    reading reading = {0};
    double patience = self->plan.tunables ? self->patience : INFINITY;
    bool going = true;
    while (going && !run->retirement.turn)
        going = meter_read(run, 0, WARM_UP, &reading);
    going = going && meter_read(run, WARM_UP, patience, &reading);
    double start = now();
    going = going && meter_read(run, seconds, patience, &reading);
    *rate = reading.rate;
    if (!self->plan.tunables)
        self->patience = MAX(self->patience, PATIENCE * (now() - start));
    while (going && run->retirement.turn < least_inputs)
        going = meter_read(run, 0, WARM_UP, &reading);
    if (!going) {
        *error = run->error;
        return error->status;
    }
    if (run->totals.failed_devices || run->totals.full_devices ||
        run->routing.sharing & ~routes_usable(&run->routing))
        return weir_fail(error, WEIR_FATAL, "a device failed, or ran out of memory");
    return WEIR_OK;
}

static weir_status rehearse(tuner *self, const char *const *tunables, double seconds, bool every,
                            double *rate, weir_error *error)
{
    rehearsal *rehearsal = &self->rehearsal;
    self->plan.tunables = *tunables ? tunables : NULL;
    rehearsal->differs = false;
    weir_run *run;
    TRY(run_start(self->pipeline, &self->run, rehearsal, &run, error));
    pthread_mutex_lock(&run->lock);
    weir_status status = watch(self, run, seconds, every ? rehearsal->count : 0, rate, error);
    pthread_mutex_unlock(&run->lock);
    weir_run_free(run);
    TRY(status);
    if (rehearsal->failed == rehearsal->count)
        return weir_fail(error, WEIR_FAILED, "every sample fails, which leaves nothing to measure");
    if (rehearsal->differs)
        return weir_fail(error, WEIR_FATAL, "%s",
                         *tunables ? "its output differs from the default plan's"
                                   : "the same sample gives different results each time, so no "
                                     "other plan can be checked");
    *rate *= (double)rehearsal->recorded / rehearsal->work;
    return WEIR_OK;
}

static weir_status announce(tuner *self, const uint8_t *alleles, bool rejected, double rate,
                            weir_error *error)
{
    weir_value *trial = weir_record();
    bool built = weir_record_set(trial, "choices", list_choices(&self->genes, alleles)) &&
                 (rejected ? weir_record_set(trial, "rejected", weir_text(error->message)) &&
                                 weir_list_add(self->rejections, weir_value_share(trial))
                           : weir_record_set(trial, "rate", weir_real(rate)));
    const weir_tune_options *options = &self->options;
    weir_status status = !built ? weir_no_memory(error)
                         : options->on_trial && !options->on_trial(options->user, trial) ? WEIR_END
                                                                                         : WEIR_OK;
    weir_value_free(trial);
    return status;
}

weir_status try_plan(void *user, const weir_search_trial *trial, double *rate, weir_error *error)
{
    tuner *self = user;
    const char **tunables = tunables_of(&self->genes, trial->alleles);
    if (!tunables)
        return weir_no_memory(error);
    weir_status status = rehearse(self, tunables, trial->seconds, trial->thorough, rate, error);
    free(tunables);
    if (status != WEIR_OK && all_zero(trial->alleles, self->genes.count))
        return status;
    TRY(announce(self, trial->alleles, status != WEIR_OK, *rate, error));
    return status == WEIR_OK ? WEIR_OK : WEIR_DROPPED;
}
