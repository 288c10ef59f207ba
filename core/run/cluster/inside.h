/* What the cluster's own files share. */
#ifndef RUN_CLUSTER_INSIDE_H
#define RUN_CLUSTER_INSIDE_H

#include "run/cluster/cluster.h"
#include "run/cluster/courier.h"

/* What rank 0 knows of a rank. */
typedef struct member {
    size_t depth;       /* the jobs that keep it busy; fixed once it is ready */
    size_t load;        /* those that it has; under the run's lock */
    weir_value *report; /* its statistics; NULL if it has none */
} member;

struct weir_cluster {
    weir_engine *engine;
    weir_seat seat;
    courier courier;
    member *members;
    bool is_used;
    hash fingerprint; /* of the pipeline, before its stages opened */

    /* Comes before the run's lock, and is held while a message is delivered. */
    pthread_mutex_t lock;
    pthread_cond_t news;
    weir_run *run; /* while messages may reach it */
    message *invitation;
    uint32_t ready, reported; /* helpers; in one of those, itself */
    bool stopped, ended, dismissed, broken;
    weir_error fault; /* the first, if its status is set */
};

static inline weir_cluster *cluster_of(const weir_run *run)
{
    return run->options.cluster;
}

/* membership.c. These are without the lock. */
void cluster_tell(weir_cluster *cluster, uint32_t rank, topic topic, uint64_t subject,
                  const char *words);
/* Rank 0 ends the run everywhere and waits for the reports. A helper sends its own, which may be
 * NULL. Only the first call does anything. */
void cluster_conclude(weir_cluster *cluster, bool aborted, const char *report);
/* With the lock held: brings the run, if any, up to date with what has been heard. */
void cluster_tell_run(weir_cluster *cluster);

/* These take over a message, on the courier's thread. */
weir_status value_arrives(weir_run *run, message *value, weir_error *error);
weir_status letter_arrives(weir_run *run, message *letter, weir_error *error);

/* What every value begins with: all that a rank needs to make the job. */
typedef struct waybill {
    uint64_t place, largest;
    const char *itinerary;
} waybill;

/* mail.c */
void add_waybill(text *out, const job *job);
waybill take_waybill(const weir_run *run, reader *in);
weir_status fail_garbled(weir_error *error);
/* With the run's lock held. */
message *find_mail(const job *job, const step *receive);
/* The device for which that value is bound, if it is open. */
device *value_destination(weir_run *run, const message *value);

/* itinerary.c. With the run's lock held. */
bool job_set_itinerary(job *job, const void *ranks);
/* The job at that place, if other ranks have a part in it. */
job *find_traveller(const weir_run *run, uint64_t place);

/* figures.c. With the run's lock held, once the reports are in. */
void count_reports(weir_run *run);

#endif
