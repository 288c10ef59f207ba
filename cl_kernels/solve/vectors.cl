/* The two passes of conjugate gradients over a system's vectors, and sums over a work-group.
 *
 * The matrix is scaled so that its diagonal is 1. The recurrences are those of Chronopoulos and
 * Gear, in which both inner products come from one pass, so an iteration synchronises only twice.
 */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

/* As in matrix.h. */
#define SLICE 8

#define MATRIX \
    global const uint *starts, global const uint *columns, global const double *values, \
        double beside
#define THE_MATRIX starts, columns, values, beside

/* Each is `size` long, and zero from there to the end of its slice. */
typedef struct {
    uint size;
    global double *residual; /* has a slice of zeros on either side too */
    global double *product;  /* of the matrix and the residual */
    global double *direction;
    global double *image; /* of the direction, under the matrix */
    global double *solution;
} vectors;

#if CPU
/* A work-item takes a run of whole slices. */
#define GROUP_SIZE 1
typedef double8 rows;
#define ROWS(array) vload8(0, array)
#define SET_ROWS(array, value) vstore8(value, 0, array)
#define FOR_ROWS(row, size) \
    for (uint \
             run = ((size) + SLICE * get_num_groups(0) - 1) / (SLICE * get_num_groups(0)) * SLICE, \
             row = run * get_group_id(0), end = min(row + run, size); \
         row < end; row += SLICE)
#define ROW_COUNT SLICE

INLINE rows gather(global const double *from, global const uint *at)
{
    return (rows)(from[at[0]], from[at[1]], from[at[2]], from[at[3]], from[at[4]], from[at[5]],
                  from[at[6]], from[at[7]]);
}

INLINE rows only_first(rows values, uint count)
{
    if (count >= SLICE)
        return values;
    return values * (rows)(1, count > 1, count > 2, count > 3, count > 4, count > 5, count > 6, 0);
}

INLINE double sum_of(rows v)
{
    return ((v.s0 + v.s1) + (v.s2 + v.s3)) + ((v.s4 + v.s5) + (v.s6 + v.s7));
}

INLINE double2 group_sum(double2 own, local double2 *shared)
{
    return own;
}

#define SYNCHRONISE()
#else
/* A work-item takes a row at a time, beside its neighbours'. */
#define GROUP_SIZE 128
typedef double rows;
#define ROWS(array) (*(array))
#define SET_ROWS(array, value) (*(array) = (value))
#define FOR_ROWS(row, size) \
    for (uint row = get_global_id(0); row < (size); row += get_global_size(0))
#define ROW_COUNT 1
#define gather(from, at) (from)[*(at)]
#define only_first(values, count) (values)
#define sum_of(values) (values)
#define SYNCHRONISE() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

/* A fixed tree, sixteen wide. `shared` may be used again after the next barrier. */
INLINE double2 group_sum(double2 own, local double2 *shared)
{
    uint lane = get_local_id(0);
    shared[lane] = own;
    SYNCHRONISE();
    if (lane < 16) {
        for (uint i = lane + 16; i < GROUP_SIZE; i += 16)
            own += shared[i];
        shared[lane] = own;
    }
    SYNCHRONISE();
    if (lane == 0) {
        for (uint i = 1; i < 16; i++)
            own += shared[i];
        shared[0] = own;
    }
    SYNCHRONISE();
    return shared[0];
}
#endif

/* What lies off the diagonal, times the residual. Without entries, the matrix is tridiagonal. */
INLINE rows off_diagonal(MATRIX, const vectors *v, uint row)
{
    if (!starts) {
        rows neighbours = ROWS(v->residual + row - 1) + ROWS(v->residual + row + 1);
        return only_first(beside * neighbours, v->size - row);
    }
    rows sum = 0;
    uint end = starts[row / SLICE + 1];
    for (uint at = starts[row / SLICE] + row % SLICE; at < end; at += SLICE)
        sum += ROWS(values + at) * gather(v->residual, columns + at);
    return sum;
}

/* Returns this work-item's share of the residual's inner products with itself and the product. */
INLINE double2 multiply_rows(MATRIX, const vectors *v)
{
    rows squares = 0, energy = 0;
#define MULTIPLY(others) \
    FOR_ROWS (row, v->size) { \
        rows residual = ROWS(v->residual + row), product = residual + (others); \
        SET_ROWS(v->product + row, product); \
        squares += residual * residual; \
        energy += residual * product; \
    }
    /* The first has no branch in its loop. Between barriers, the choice crashes PoCL 5. */
    if (CPU && !starts && v->size % ROW_COUNT == 0)
        MULTIPLY(beside * (ROWS(v->residual - 1 + row) + ROWS(v->residual + 1 + row)))
    else
        MULTIPLY(off_diagonal(THE_MATRIX, v, row))
    return (double2)(sum_of(squares), sum_of(energy));
}

INLINE void update_rows(const vectors *v, double step, double memory)
{
    FOR_ROWS (row, v->size) {
        rows residual = ROWS(v->residual + row);
        rows direction = residual + memory * ROWS(v->direction + row);
        rows image = ROWS(v->product + row) + memory * ROWS(v->image + row);
        SET_ROWS(v->direction + row, direction);
        SET_ROWS(v->image + row, image);
        SET_ROWS(v->solution + row, ROWS(v->solution + row) + step * direction);
        SET_ROWS(v->residual + row, residual - step * image);
    }
}
