/* What `weir tune` found best for one pipeline on one machine. docs/tuning.md has the format. */
#ifndef PLAN_PROFILE_H
#define PLAN_PROFILE_H

#include "plan/set.h"

/* NULL if there is none. Trouble with the file costs a warning. */
weir_value *profile_load(const graph *graph, const selection *selected,
                         const weir_plan_options *options);
/* Adds `format` and `file` to the record. */
weir_status profile_store(const graph *graph, const selection *selected,
                          const weir_plan_options *options, weir_value *profile, weir_error *error);

/* As weir_plan_options.tunables. The caller frees the array; the texts are the profile's. */
const char **profile_choices(const weir_value *profile);
void profile_explain(text *out, const weir_value *profile);

#endif
