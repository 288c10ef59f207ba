/* What the host code of a moved loop calls. It begins, says what it will touch, and asks to start.
 * If that is refused, or the end fails, the program runs its own loop instead.
 *
 * This includes no system header, whose names the program's variables might have. */
#ifndef OFFLOAD_H
#define OFFLOAD_H

#include "range.h"

/* Begins the refusal of a loop that the device's compiler does not take. */
#define OFFLOAD_UNBUILT "its kernels do not build"

typedef struct offload_loop {
    const char *name; /* NULL ends a list */
    const char *kernels;
    int needs_doubles;
    /* Once the device is open, it has one of these two. */
    void *program;
    const char *unbuilt;
    /* For WEIR_OFFLOAD_LOG. */
    long on_device, on_host;
    const char *refusal; /* the latest */
} offload_loop;

/* loops.c has these, as weir offload chose them. */
extern offload_loop offload_loops[];
extern const char offload_common_kernels[], offload_default_device[];
extern const int offload_at_any_size;

typedef struct offload_array {
    const void *base;
    offload_range offsets; /* in bytes, of the elements that may be touched */
    long element_size;
    int is_written;
    /* Instead of a base: each pointer in this other array is one. */
    const struct offload_array *table;

    /* For the kernels, once the loop has started: the base lies at `shift` in `memory`. */
    void *memory;
    long shift;
    offload_range addresses;
} offload_array;

typedef struct offload_argument {
    const void *value; /* NULL ends a list */
    long size;         /* 0 for an offload_array, which is two arguments */
} offload_argument;

/* clang-format off */
#define OFFLOAD_VALUE(variable) {&(variable), sizeof(variable)}
#define OFFLOAD_ARRAY(array) {&(array), 0}
/* clang-format on */

/* Between these two, arrays stay on the device from one loop to the next. They nest. */
void offload_hold(void);
void offload_release(void);

void offload_begin(offload_loop *loop);
void offload_require(int condition, const char *otherwise);
/* Requires that a value does not wrap round in a type with those limits. */
offload_range offload_checked(offload_range value, offload_range limits);
/* Requires that kernels can count so far. */
unsigned offload_count(double iterations);
/* Reads a value that the loop takes to be constant; zero if there is no such address. */
void offload_fetch(void *value, long size, const void *base, offload_range offset);
/* A variable that the host code will set, and that no array of the loop may cover. */
void offload_claim(void *variable, long size);
void offload_use(offload_array *array);
/* `work` is roughly the number of operations. False ends the loop. */
int offload_start(double work);
/* False if the device failed, and nothing has changed. */
int offload_end(void);

/* A work-item for each column of each row. */
void offload_launch(const char *kernel, long rows, long columns, const offload_argument *arguments);
/* The same for a kernel that has `count` reductions. It gives a result of each for every
 * work-group, in places of 8 bytes that last until the next launch, and the number of groups. */
long offload_reduce(const char *kernel, long rows, long columns, const offload_argument *arguments,
                    int count, const void **results);
#define OFFLOAD_RESULT(type, results, place) (*(const type *)((const long *)(results) + (place)))
/* For product.cl. */
void offload_multiply(const char *kernel, long rows, long columns,
                      const offload_argument *arguments);
/* For fourier.cl: whether sums over `length` terms, whose angle is `angle` times both counters, are
 * a transform that it can do; and `count` of those between two kernels. */
int offload_is_fourier(long length, double angle);
void offload_transform(const char *before, const char *after, long length, long outputs, int count,
                       double angle, const offload_argument *arguments);

#endif
