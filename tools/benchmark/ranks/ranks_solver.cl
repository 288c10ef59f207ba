/* Conjugate gradients for the matrix with 4 on its diagonal and -1 beside it, scaled to a diagonal
 * of
 * 1. Dimension 1 is the system. On a CPU one work-item solves it; on a GPU, work-groups share its
 * rows. Sums are in the order of Weir's, so that the results can be compared byte for byte. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
#if CPU
#pragma clang diagnostic ignored "-Wpsabi"
#endif

#define HEAD 16 /* doubles */
#define MARGIN 8
#define SCALE 0.5
#define BESIDE (-0.25)
#define TOLERANCE 1e-10

typedef struct {
    double first_squares, squares, step, memory;
    uint iterations, is_solved;
} state;

#define PARAMETERS \
    global double *scratch, global state *states, global double2 *sums, global double *files, \
        uint rows, uint turn
#define FIND_VECTORS(system) \
    global double *side = files + get_group_id(1) * (HEAD + rows) + HEAD; \
    global double *residual = scratch + (system) * (MARGIN + 5 * (rows + MARGIN)) + MARGIN; \
    global double *product = residual + rows + MARGIN, *direction = product + rows + MARGIN; \
    global double *image = direction + rows + MARGIN, *solution = image + rows + MARGIN

state decide(state now, double2 sum)
{
    now.memory = now.iterations ? sum.x / now.squares : 0;
    now.step = sum.x / (now.iterations ? sum.y - now.memory * sum.x / now.step : sum.y);
    now.first_squares = now.iterations ? now.first_squares : sum.x;
    now.squares = sum.x;
    now.is_solved = sum.x <= TOLERANCE * TOLERANCE * now.first_squares;
    now.iterations++;
    return now;
}

#if CPU
#define EACH(row) for (uint row = 0; row < rows; row += 8)
#define GET(vector) vload8(0, (vector) + row)
#define SET(vector, value) vstore8(value, 0, (vector) + row)
#define TOTAL(v) (((v.s0 + v.s1) + (v.s2 + v.s3)) + ((v.s4 + v.s5) + (v.s6 + v.s7)))
typedef double8 some;
#else
#define EACH(row) for (uint row = get_global_id(0); row < rows; row += get_global_size(0))
#define GET(vector) (vector)[row]
#define SET(vector, value) ((vector)[row] = (value))
#define TOTAL(v) (v)
typedef double some;
#endif

#define BEGIN() \
    residual[-1] = residual[rows] = 0; \
    EACH(row) \
    { \
        SET(residual, GET(side) * SCALE); \
        SET(direction, (some)0); \
        SET(image, (some)0); \
        SET(solution, (some)0); \
    }
#define MULTIPLY(sum) \
    some squares = 0, energy = 0; \
    EACH(row) \
    { \
        some r = GET(residual), p = r + BESIDE * (GET(residual - 1) + GET(residual + 1)); \
        SET(product, p); \
        squares += r * r; \
        energy += r * p; \
    } \
    double2 sum = (double2)(TOTAL(squares), TOTAL(energy))
#define UPDATE(now) \
    EACH(row) \
    { \
        some r = GET(residual), d = r + now.memory * GET(direction); \
        some i = GET(product) + now.memory * GET(image); \
        SET(direction, d); \
        SET(image, i); \
        SET(solution, GET(solution) + now.step * d); \
        SET(residual, r - now.step * i); \
    }
#define FINISH() EACH(row) SET(side, GET(solution) * SCALE)

#if CPU
kernel void solve(PARAMETERS)
{
    FIND_VECTORS(get_group_id(1));
    BEGIN();
    for (state now = {0}; now.iterations < rows;) {
        MULTIPLY(sum);
        if ((now = decide(now, sum)).is_solved)
            break;
        UPDATE(now);
    }
    FINISH();
}
#else
#define STATE(turn) states[2 * get_group_id(1) + (turn) % 2]
#define SUMS (sums + get_group_id(1) * get_num_groups(0))

double2 over_group(double2 own, local double2 *shared)
{
    uint lane = get_local_id(0);
    shared[lane] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < 16) {
        for (uint i = lane + 16; i < 128; i += 16)
            own += shared[i];
        shared[lane] = own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 0) {
        for (uint i = 1; i < 16; i++)
            own += shared[i];
        shared[0] = own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return shared[0];
}

kernel void solve(PARAMETERS)
{
    FIND_VECTORS(get_group_id(1));
    BEGIN();
    if (get_global_id(0) == 0)
        STATE(0) = (state){0};
}

kernel void multiply(PARAMETERS)
{
    local double2 shared[128];
    if (STATE(turn).is_solved)
        return;
    FIND_VECTORS(get_group_id(1));
    MULTIPLY(own);
    double2 sum = over_group(own, shared);
    if (get_local_id(0) == 0)
        SUMS[get_group_id(0)] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void update(PARAMETERS)
{
    local double2 shared[128];
    FIND_VECTORS(get_group_id(1));
    double2 sum = over_group(
        get_local_id(0) < get_num_groups(0) ? SUMS[get_local_id(0)] : (double2)0, shared);
    state now = STATE(turn);
    if (!now.is_solved)
        now = decide(now, sum);
    if (get_global_id(0) == 0)
        STATE(turn + 1) = now;
    if (!now.is_solved)
        UPDATE(now);
    barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void finish(PARAMETERS)
{
    FIND_VECTORS(get_group_id(1));
    FINISH();
}
#endif
