/* A plan: the steps that every batch takes, in order, and where each runs.
 *
 * Steps pass numbered values, each a batch of items. The first values are what the sources emit.
 * A plan does not change once it is made, apart from remembering the programs that it has built. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "plan/teams.h"

typedef enum step_kind {
    STEP_DECODE,
    STEP_TRANSFER,
    STEP_KERNEL,
    STEP_HOST,
    STEP_REDUCE,
    STEP_ENCODE,
    STEP_DRAFT,
    STEP_COMMIT,
    STEP_SEND,
    STEP_RECEIVE,
} step_kind;

/* Where a pointwise or map stage runs, and as what. */
typedef struct placement {
    device *device; /* NULL for the host */
    const weir_form *form;
    weir_enqueue native; /* the device's own implementation */
} placement;

/* What goes from one team to another: a value, or else just news of the inputs that have failed. */
typedef struct crossing {
    uint64_t id; /* the same in every plan, on every rank */
    size_t from, to;
    bool payloads; /* otherwise nothing that follows looks at them */
    bool of_files; /* as a source has loaded them, or as they were encoded for a sink */
} crossing;

typedef struct step {
    step_kind kind;
    /* For a kernel, what is fused into it, in order; otherwise the one stage that it serves. */
    weir_stage **stages;
    size_t stage_count;
    weir_stage *map;  /* the one among them that is not a fused fragment, if any */
    weir_stage *gate; /* the stage whose order or `parallelism` batches must wait for, if any */

    /* A transfer's device is its destination, and a codec's the one that it may use. */
    placement place;
    device *near;     /* where the output goes next, which decides how to allocate it */
    bool conditional; /* a transfer that the step after it makes for just the items that need it */

    size_t inputs[WEIR_MAX_PORTS], input_count, output;
    bool last_use[WEIR_MAX_PORTS];

    size_t team;       /* on other ranks, the step has no device and is passed over */
    crossing crossing; /* of a send or a receive, whose stage is the one that made the value */

    weir_side side; /* of a codec */
    weir_decoding decoding;
    float *tables; /* of the fused stages, end to end */
    size_t table_count;
    struct variant *variants; /* under the plan's lock */
} step;

typedef struct tuning {
    const weir_stage *stage; /* NULL for [pipeline] */
    setting setting;
    char *assignment; /* holds the setting's text */
} tuning;

/* What a plan is for. */
typedef enum plan_role {
    PLAN_ORDINARY,
    PLAN_HOST_CODECS, /* the same device, with the codecs that have a choice left on the host */
    PLAN_RESCUE,      /* overrides the stages' own devices, for when one of those has failed */
} plan_role;

typedef struct plan {
    graph *graph;
    plan_role role;
    device *device;   /* for stages that name none; NULL if none is needed */
    bool forced;      /* and for those that do */
    uint32_t devices; /* all that its steps use */
    step *steps;
    size_t step_count, value_count, source_count;
    bool fuses;

    uint32_t batch;     /* items; zero to go by `batch_bytes` */
    size_t batch_bytes; /* of its largest value */
    size_t light_from;  /* from this step on, a batch holds no payload */
    size_t waits_from;  /* and from this one, it needs no device and may wait for its turn */
    size_t home_from;   /* and from this one, no other rank has any of it */

    tuning *tunings;
    size_t tuning_count;
    pthread_mutex_t lock;
} plan;

/* `options` has every member, and its device says only whether that is forced. */
weir_status plan_make(graph *graph, device *device, plan_role role,
                      const weir_plan_options *options, plan **made, weir_error *error);
void plan_free(plan *plan);
/* What they own, and not the array. */
void steps_free(step *steps, size_t count);

/* A key's value under this plan. A NULL stage is [pipeline]. */
const setting *plan_setting(const plan *plan, const weir_stage *stage, const char *key);

static inline bool step_is_ordered(const step *step)
{
    return step->kind == STEP_REDUCE || step->kind == STEP_COMMIT;
}

static inline bool step_crosses(const step *step)
{
    return step->kind == STEP_SEND || step->kind == STEP_RECEIVE;
}

static inline bool step_uses(const step *step, size_t value)
{
    for (size_t port = 0; port < step->input_count; port++)
        if (step->inputs[port] == value)
            return true;
    return false;
}

/* Host code that launches kernels of its own, on the step's device. */
static inline bool step_computes(const step *step)
{
    return (step->kind == STEP_HOST || step->kind == STEP_REDUCE) &&
           operator_of(step->stages[0])->kernels && step->place.device;
}

static inline weir_enqueue step_survey(const step *step)
{
    return step->place.form ? step->place.form->survey : NULL;
}

/* The stage that is named when the step fails. */
static inline weir_stage *step_stage(const step *step)
{
    return step->map ? step->map : step->stages[0];
}

/* WEIR_SIDE_HOST also for a stage that uses no codec. */
weir_side stage_codec_side(const weir_stage *stage);
/* The same, with the plan's choice where the stage leaves one. */
weir_side plan_codec_side(const plan *plan, const weir_stage *stage);
/* The key of a source or sink that says where its codec runs. */
const char *codec_key(const weir_stage *stage);
/* The codec's device form, if this decode or encode step is to use it. */
weir_enqueue step_device_form(const step *step, const weir_codec *codec);
/* The codec step that spares a transfer for what it does on the device, or NULL. */
const step *sparing_step(const plan *plan, const step *transfer);
bool step_may_shrink(const step *step);
/* As probed, or reduced as far as every consumer allows. */
weir_shape step_decoded_shape(const step *step, const weir_item *file, const weir_header *header);
/* The part of an image of that shape that its consumers read. Empty stands for all of it. */
weir_region step_decoded_part(const step *step, const weir_item *image);

/* Whether a send or a receive leaves the host's memory out, as far as this plan can tell. */
bool crosses_directly(const plan *plan, const step *end);
/* The one that takes a source's value, or NULL. */
const step *decode_step(const plan *plan, size_t source);

/* The plan's parts, in the order in which they run. */

bool stage_has_kernels(const weir_stage *stage);
bool stage_wants_device(const weir_stage *stage);
weir_status place_stage(const plan *plan, const weir_stage *stage, placement *place,
                        weir_error *error);
weir_status plan_steps(plan *plan, weir_error *error);
weir_status plan_crossings(plan *plan, weir_error *error);
weir_status plan_transfers(plan *plan, weir_error *error);

#endif
