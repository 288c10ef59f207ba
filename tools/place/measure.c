/* Measuring what each stage takes on a CPU and on a GPU.
 *
 * A run that is timed stage by stage is slower than a real one, and its clocks also count the time
 * in which other threads had the core. So it gives only the stages' shares. The totals come from a
 * run at full speed on all the cores. */
#include <math.h>
#include <stdlib.h>

#include "rig.h"

/* Each stage's share of the cores' time, for the caller to free. */
static double *core_shares(const workload *workload, const trial *timed, kind kind)
{
    double *shares = allocate(workload->count, sizeof *shares), sum = 0, on_device = 0;
    for (size_t i = 0; i < workload->count; i++) {
        const reading *reading = &timed->stages[i];
        shares[i] = fmax(reading->seconds - (kind == ON_GPU ? reading->device_seconds : 0), 0);
        sum += shares[i];
        on_device += reading->device_seconds;
    }
    /* What no stage's clock saw is the driver's work; or that of a source on its own thread. */
    double unseen = fmax(timed->core_seconds - sum, 0);
    bool of_driver = on_device > 0 && is_word(workload->stages[0].op, "read");
    for (size_t i = 0; i < workload->count; i++) {
        shares[i] += unseen * (of_driver ? timed->stages[i].device_seconds / on_device : i == 0);
        shares[i] /= sum + unseen;
    }
    return shares;
}

/* Kernels of different batches overlap, so their clocks may add up to more than the run took. */
static double gpu_scale(const workload *workload, const trial *timed, const trial *full)
{
    double clocks = 0;
    for (size_t i = 0; i < workload->count; i++)
        clocks += timed->stages[i].on[ON_GPU] ? timed->stages[i].device_seconds : 0;
    return fmin(1 / timed->inputs, full->seconds / full->inputs / clocks);
}

/* Likewise for transfers. */
static double bus_bandwidth(const trial *timed, const trial *full)
{
    if (timed->transfer_seconds <= 0)
        return INFINITY;
    return fmax((timed->bytes_to_device + timed->bytes_from_device) / timed->transfer_seconds,
                fmax(full->bytes_to_device, full->bytes_from_device) / full->seconds);
}

static void take_times(workload *workload, kind kind, const trial *timed, const trial *full)
{
    double *shares = core_shares(workload, timed, kind);
    double scale = gpu_scale(workload, timed, full);
    for (size_t i = 0; i < workload->count; i++) {
        stage *stage = &workload->stages[i];
        const reading *reading = &timed->stages[i];
        double core_seconds = shares[i] * full->core_seconds / full->inputs;
        stage->fused |= reading->fused;
        if (reading->on[ON_GPU] && kind == ON_GPU)
            stage->on[ON_GPU] = (effort){true, core_seconds, reading->device_seconds * scale};
        else if (!reading->on[ON_GPU] && !stage->on[ON_CPU].possible)
            stage->on[ON_CPU] = (effort){true, core_seconds, 0};
    }
    if (kind == ON_GPU)
        workload->bus_bandwidth = bus_bandwidth(timed, full);
    free(shares);
}

/* On a CPU device, one job on one core makes a second on a stage's clock a core-second. */
static weir_status run_trials(rig *rig, kind kind, trial *once, trial *timed, trial *full,
                              weir_error *error)
{
    once->device = timed->device = full->device = rig->devices[kind].spec;
    timed->timed = true;
    timed->jobs = kind == ON_CPU;
    TRY(trial_warm_up(rig, once, error));
    TRY(rig_hold_to(rig, kind == ON_CPU ? 1 : rig_core_count(rig), error));
    TRY(trial_sustain(rig, timed, error));
    TRY(rig_hold_to(rig, rig_core_count(rig), error));
    return trial_sustain(rig, full, error);
}

static weir_status measure_on(rig *rig, workload *workload, kind kind, weir_error *error)
{
    trial once = {0}, timed = {0}, full = {0};
    note("measuring on %s", rig->devices[kind].name);
    weir_status status = run_trials(rig, kind, &once, &timed, &full, error);
    if (status == WEIR_OK) {
        if (!workload->devices[ON_CPU]) /* a GPU may fuse other stages, whose items go unseen */
            take_flows(rig, workload, &once);
        take_times(workload, kind, &timed, &full);
        workload->devices[kind] = new_text("%s", rig->devices[kind].name);
    }
    trial_free(&once);
    trial_free(&timed);
    trial_free(&full);
    return status;
}

weir_status measure(rig *rig, workload *workload, weir_error *error)
{
    for (kind kind = 0; kind < KINDS; kind++)
        if (rig->devices[kind].name)
            TRY(measure_on(rig, workload, kind, error));
    for (const stage *at = workload->stages; at < workload->stages + workload->count; at++)
        if (!is_source(at) && !at->fused && workload->stages[at->from[0]].gives.items == 0)
            note("no sample reached [%s], so it counts as taking nothing", at->name);
    return WEIR_OK;
}
