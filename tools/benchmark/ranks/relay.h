/* What the hand-written MPI and OpenCL programs share: a pipeline in two halves, on two ranks.
 *
 * Usage: mpirun -n 2 PROGRAM cpu|gpu LANES IN OUT
 * Rank 0 loads a batch of files and does the first half. Rank 1 does the second, and sends the
 * result back to be saved. A lane is a thread on each rank, with every LANES-th batch and three of
 * them in flight. No buffer is allocated twice, and none of Weir's code is used. */
#ifndef RANKS_RELAY_H
#define RANKS_RELAY_H

#include "../flat/opencl.h"

typedef struct lane {
    device device; /* with a queue of its own */
    int number;
    void *own; /* the program's */
} lane;

/* Each program defines these. */
extern const char kernels[];
extern const int files_to_a_batch;
/* The bytes that a batch can need, given one of its files. */
size_t room_for(const unsigned char *file, size_t size);
void open_lane(lane *lane, size_t room);
/* Both work in `batch`, and give the bytes of it that are to be sent. */
size_t first_half(lane *lane, array *batch, char *const *names, int count);
size_t second_half(lane *lane, array *batch, size_t bytes);

/* relay.c. Reads a file of IN into at most `room` bytes, and gives its size. */
size_t load(const char *name, void *to, size_t room);

#endif
