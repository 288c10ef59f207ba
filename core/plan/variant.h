/* The programs of a plan: one for each kernel step and each format of its inputs. */
#ifndef PLAN_VARIANT_H
#define PLAN_VARIANT_H

#include "plan/plan.h"

/* What a program depends on in a shape. */
typedef struct format {
    weir_payload payload;
    weir_sample sample;
    uint32_t channels;
} format;

/* The formats that a program is generated for. Has no padding, and so compares as bytes. */
typedef struct signature {
    const weir_codec *codec; /* in a step that decodes or encodes */
    format inputs[WEIR_MAX_PORTS];
    format result, output; /* of the map itself, and after what is fused behind it */
} signature;

/* The shapes of one item on its way through a kernel step. */
typedef struct passage {
    weir_shape stored[WEIR_MAX_PORTS]; /* the step's inputs */
    weir_shape seen[WEIR_MAX_PORTS];   /* by the map, after the stages fused before it */
    weir_shape result, output;
    bool changes_space; /* between gray and colour, at any stage, even if it then changes back */
} passage;

/* Fills in the rest of a passage from `stored`. WEIR_FAILED fails that item. */
weir_status trace_passage(const step *step, const weir_item *item, passage *passage,
                          weir_error *error);
signature signature_of(const step *step, const passage *passage, const weir_codec *codec);
bool same_signature(const signature *a, const signature *b);
void fragment_format(const weir_stage *stage, weir_shape *shape);

/* Builds it the first time. */
weir_status step_program(plan *plan, step *step, const signature *signature, weir_program **program,
                         weir_error *error);
void variants_free(step *step);

/* foresee.c */

typedef struct footprint {
    uint64_t largest, peak; /* bytes: of any one value, and of those alive at once */
} footprint;

/* `shapes` has a place for each value, empty but for those of the sources, as decoded. */
footprint plan_footprint(const plan *plan, const weir_item *item, weir_shape *shapes);
/* Opens the devices and builds every program for 8-bit RGB, which most inputs are. */
weir_status plan_warm_up(plan *plan, weir_error *error);
/* Likewise for the codecs' device forms. A run waits to see its files, since this loads every
 * codec. */
weir_status plan_build_codecs(plan *plan, weir_error *error);

/* NULL when out of memory. */
char *generate_source(const plan *plan, const step *step, const signature *signature);

/* How the generated kernels split their work. */
typedef struct kernel_layout {
    uint32_t lanes;      /* pixels in a `real` */
    uint32_t group_size; /* work-items */
    uint32_t span;       /* pixels for each of them in a run of pointwise stages */
    size_t pass_length;  /* stages of such a run in one loop */
    bool is_wide;        /* the stages may be given twice the lanes; see wide.cl */
} kernel_layout;

kernel_layout step_layout(const plan *plan, const step *step);

enum {
    MAP_TILE_WIDTH = 1024
}; /* pixels for each work-group of a form without `enqueue` */

#endif
