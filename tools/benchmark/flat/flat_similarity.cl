/* Similarity propagation on compressed rows. */
#define GROUP (CPU ? 1 : 256)
#if CPU
#define ROWS 8
typedef float8 column;
#else
#define ROWS 1
typedef float column;
#endif

/* A work-group takes one row of the square of pairs. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
begin(global const float *restrict labels, global float *restrict square)
{
    int count = get_num_groups(0), y = get_group_id(0);
    for (int x = get_local_id(0); x < count; x += GROUP)
        square[(size_t)y * count + x] = 1 - fabs(labels[y] - labels[x]);
}

/* A work-group takes ROWS rows: it sums the rows of their sources, and gathers along those sums. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
flow(global const int *restrict starts, global const int *restrict sources,
     global const float *restrict weights, global const float *restrict from,
     global float *restrict to, local column *columns, int count)
{
    int top = get_group_id(0) * ROWS, first = get_local_id(0);
    local float *line = (local float *)(columns + (CPU ? count : 0));
    for (int r = 0; r < ROWS; r++) {
        int y = min(top + r, count - 1);
        for (int x = first; x < count; x += GROUP)
            line[x] = 0;
        for (int link = starts[y]; link < starts[y + 1]; link++) {
            global const float *row = from + (size_t)sources[link] * count;
            float weight = weights[sources[link]];
            for (int x = first; x < count; x += GROUP)
                line[x] = fma(weight, row[x], line[x]);
        }
        for (int x = first; x < count; x += GROUP)
            ((local float *)(columns + x))[r] = line[x] * weights[x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int x = first; x < count; x += GROUP) {
        column sum = 0;
        for (int link = starts[x]; link < starts[x + 1]; link++)
            sum += columns[sources[link]];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            size_t at = (size_t)min(top + r, count - 1) * count + x;
            to[at] = fma(0.25f, ((float *)&sum)[r] - from[at], from[at]); /* SHARE in problem.h */
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* PoCL 3.1 miscompiles a branch after the last barrier */
}
