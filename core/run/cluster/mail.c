/* Finding the job that a value has come for, or on a helper making it. */
#include "run/cluster/inside.h"

weir_status fail_garbled(weir_error *error)
{
    return weir_fail(error, WEIR_FATAL, "a batch from another rank cannot be unpacked");
}

void add_waybill(text *out, const job *job)
{
    add_count(out, job->place);
    add_count(out, job->largest);
    text_add_bytes(out, job->itinerary, job->run->graph->teams->count * sizeof *job->itinerary);
}

waybill take_waybill(const weir_run *run, reader *in)
{
    waybill bill = {.place = take_count(in)};
    bill.largest = take_count(in);
    bill.itinerary = take_bytes(in, run->graph->teams->count * sizeof(uint32_t));
    return bill;
}

device *value_destination(weir_run *run, const message *value)
{
    device *near = NULL;
    pthread_mutex_lock(&run->lock);
    const plan *plan = lead_route(&run->routing, run->routing.current)->plan;
    for (const step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        if (step->kind == STEP_RECEIVE && step->crossing.id == value->subject)
            near = step->near;
    pthread_mutex_unlock(&run->lock);
    return value->topic == TOPIC_VALUE && near && near->is_open && !run->one_thread ? near : NULL;
}

/* With the lock held. Its inputs come with the first value that it unpacks. */
static job *welcome(weir_run *run, const waybill *bill)
{
    route *route = choose_route(run);
    job *guest = job_new(run, route ? route : lead_route(&run->routing, run->routing.current));
    if (!guest)
        return NULL;
    guest->place = bill->place;
    guest->largest = bill->largest;
    if (!job_set_itinerary(guest, bill->itinerary)) {
        job_free(guest);
        return NULL;
    }
    schedule_add(run, guest);
    return guest;
}

weir_status value_arrives(weir_run *run, message *value, weir_error *error)
{
    reader in = message_reader(value);
    waybill bill = take_waybill(run, &in);
    pthread_mutex_lock(&run->lock);
    bool wanted = !run->aborted;
    job *job = wanted && !in.failed ? find_traveller(run, bill.place) : NULL;
    if (wanted && !in.failed && !job && run->rank)
        job = welcome(run, &bill);
    if (job) {
        value->next = job->mail;
        job->mail = value;
        pthread_cond_signal(&run->work);
    }
    pthread_mutex_unlock(&run->lock);
    if (!job)
        message_free(value);
    return job || !wanted ? WEIR_OK : fail_garbled(error);
}

message *find_mail(const job *job, const step *receive)
{
    message *found = job->mail;
    while (found && found->subject != receive->crossing.id)
        found = found->next;
    return found;
}

bool job_has_mail(const job *job, const step *receive)
{
    return find_mail(job, receive);
}

void job_drop_mail(job *job)
{
    for (message *next; job->mail; job->mail = next) {
        next = job->mail->next;
        message_free(job->mail);
    }
}
