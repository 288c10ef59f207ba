/* Following a nest once, with symbols for values: what its files share. */
#ifndef OFFLOAD_FOLLOW_H
#define OFFLOAD_FOLLOW_H

#include "nest.h"

/* All that differs from one path through the code to another. */
typedef struct path {
    value *values; /* of the nest's first `count` variables */
    size_t count;
    const fact *facts;
    bool has_jumped;
} path;

typedef struct follower {
    nest *nest;
    const fact *facts;
    bool has_jumped;
    weight *weight; /* of the innermost loop */
    value result;   /* of the helper, from its returns so far */
    bool has_result;
    LIST(symbol) invariants;
} follower;

/* follow.c */
void follow(follower *self, node *statement);
path save_path(const follower *self);
void take_path(follower *self, path path);
/* Goes on from this path and that one. `common` held before they parted. */
void join_path(follower *self, path other, const fact *common);
value join_values(follower *self, const node *where, value a, value b);
void assume(follower *self, value condition, bool holds);
value follow_call(follower *self, node *call);
void forget_what_changes(const node *loop);

/* counter.c */
void follow_loop(follower *self, node *loop);

/* expression.c */
value evaluate(follower *self, node *expression);
/* For a condition, which may be a pointer. */
value evaluate_truth(follower *self, node *expression);
void set_variable(follower *self, variable *variable, value value, const node *where);

/* integer.c */
value unknown(const type *type);
value just(long number);
value exactly(const polynomial *polynomial, range *range);
/* A symbol of its own, which all that are invariant and have the same range share. */
value opaque(follower *self, range *range, bool is_invariant);
value refined(value known, const fact *facts);
/* No longer loose: by a check at run time if it is `meant_to_fit`, or else by knowing less. */
value settle(follower *self, value loose, const type *type, bool meant_to_fit);
value convert(follower *self, value operand, const type *from, const type *to);
value add_values(follower *self, value a, long sign, value b);
value calculate(follower *self, const char *operation, value a, value b, const type *type);
value extreme(follower *self, bool is_least, value a, value b);

/* memory.c */
value value_of_input(follower *self, variable *input);
value address_of(follower *self, node *place);
value advance(follower *self, value pointer, value index, value element_size);
value load(follower *self, node *place);
void touch(follower *self, const node *place, value address, bool is_write);
/* Replaces a pointer by an input that tells whether it is not null. */
value ask_if_given(follower *self, node *pointer);

#endif
