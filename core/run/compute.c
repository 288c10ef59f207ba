/* Kernels that host code launches for itself. */
#include "base/error.h"
#include "host/prebuilt.h"
#include "run/work.h"

typedef struct errand {
    weir_status (*enqueue)(weir_work *work, void *user);
    void *user;
} errand;

static weir_status perform(weir_work *work, const errand *errand)
{
    TRY(device_open(work->device, work->error));
    TRY(step_program(work->job->plan, work->step, &(signature){0}, &work->program, work->error));
    TRY(work_resume(work));
    TRY(errand->enqueue(work, errand->user));
    return work->status;
}

static weir_status attempt(weir_emitter *out, step *step, const errand *errand, weir_error *error)
{
    static const port_buffers none;
    weir_work work = {out->job, step, step->place.device, .buffers = &none, .error = error};
    weir_status status = perform(&work, errand);
    work_release(&work);
    if (status != WEIR_OK) {
        job_finish(out->job, &(weir_error){0});
        return status;
    }
    TRY(job_finish(out->job, error));
    if (out->input)
        out->input->devices |= device_bit(work.device);
    return WEIR_OK;
}

/* A reduce cannot start its job again, so it is only this work that moves. */
static weir_status attempt_elsewhere(weir_emitter *out, const errand *errand, weir_error *error)
{
    weir_status status = error->status;
    uint32_t shunned = 0;
    for (device *other; status != WEIR_OK && (other = job_stand_in(out->job, error, &shunned)) &&
                        device_runs_programs(other);) {
        step moved = *out->step;
        moved.place.device = other;
        moved.variants = NULL;
        status = attempt(out, &moved, errand, error);
        variants_free(&moved);
    }
    if (out->input)
        out->input->redone |= status == WEIR_OK;
    return status;
}

weir_status weir_compute(weir_emitter *out, weir_status (*enqueue)(weir_work *work, void *user),
                         void *user, weir_error *error)
{
    if (!out->step || !step_computes(out->step))
        return weir_fail(error, WEIR_FATAL, "an operator without kernels calls weir_compute");
    TRY(job_finish(out->job, error)); /* a failure of earlier steps is not for this to mend */
    errand errand = {enqueue, user};
    weir_status status = attempt(out, out->step, &errand, error);
    bool may_move = status != WEIR_OK && out->step->kind == STEP_REDUCE;
    return may_move ? attempt_elsewhere(out, &errand, error) : status;
}
