/* Asking the journal and the sinks whether an input is needed, before it is loaded. */
#include <string.h>

#include "base/error.h"
#include "run/journal/journal.h"

void parcel_fail(parcel *parcel, const weir_stage *stage, const weir_error *cause)
{
    parcel->status = WEIR_FAILED;
    parcel->stage = stage;
    parcel->reason = cause->reason;
    parcel->message = strdup(cause->message);
}

/* Whether what reaches a sink has the keys that a source gave. */
static bool keeps_keys_of(const weir_stage *sink, const weir_stage *source)
{
    const weir_stage *stage = sink->inputs[0];
    for (; stage->op->role != ROLE_SOURCE; stage = stage->inputs[0]) {
        const weir_ports *ports = &operator_of(stage)->ports;
        if (ports->many || ports->renames || stage->op->role == ROLE_REDUCE)
            return false;
    }
    return stage == source;
}

static weir_status ask_sinks(weir_run *run, const feed *feed, parcel *parcel, weir_error *error)
{
    bool wanted = false;
    for (size_t i = 0; i < run->graph->stage_count; i++) {
        weir_stage *sink = run->graph->stages[i];
        if (sink->op->role != ROLE_SINK || receipt_has_done(parcel->receipt, sink))
            continue;
        weir_status status = WEIR_OK;
        if (operator_of(sink)->sink.screen && keeps_keys_of(sink, feed->stage))
            status = operator_of(sink)->sink.screen(sink, parcel->item, error);
        if (status == WEIR_FAILED) {
            parcel_fail(parcel, sink, error);
            return WEIR_OK;
        }
        TRY(absorb(NULL, sink, status, error));
        if (status == WEIR_DROPPED)
            receipt_decline(parcel->receipt, sink);
        wanted |= status == WEIR_OK;
    }
    parcel->status = wanted && !run->request.dry_run ? WEIR_OK : WEIR_DROPPED;
    return WEIR_OK;
}

weir_status screen(weir_run *run, const feed *feed, parcel *parcel, weir_error *error)
{
    TRY(journal_admit(run, parcel, error));
    return parcel->status == WEIR_OK ? ask_sinks(run, feed, parcel, error) : WEIR_OK;
}
