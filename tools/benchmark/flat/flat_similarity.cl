/* Similarity propagation on compressed rows. A work-group takes one row of the square of pairs. */
#define GROUP (CPU ? 1 : 256)

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
begin(global const float *restrict labels, global float *restrict square)
{
    int count = get_num_groups(0), y = get_group_id(0);
    for (int x = get_local_id(0); x < count; x += GROUP)
        square[(size_t)y * count + x] = 1 - fabs(labels[y] - labels[x]);
}

/* Sums the rows of the sources into `line`, and then gathers along that. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
flow(global const int *restrict starts, global const int *restrict sources,
     global const float *restrict weights, global const float *restrict from,
     global float *restrict to, local float *restrict line, float share)
{
    int count = get_num_groups(0), y = get_group_id(0), lane = get_local_id(0);
    for (int x = lane; x < count; x += GROUP)
        line[x] = 0;
    for (int link = starts[y]; link < starts[y + 1]; link++) {
        global const float *row = from + (size_t)sources[link] * count;
        float weight = weights[sources[link]];
        for (int x = lane; x < count; x += GROUP)
            line[x] = fma(weight, row[x], line[x]);
    }
    for (int x = lane; x < count; x += GROUP)
        line[x] *= weights[x];
    barrier(CLK_LOCAL_MEM_FENCE);

    from += (size_t)y * count;
    to += (size_t)y * count;
    for (int x = lane; x < count; x += GROUP) {
        float sum = 0;
        for (int link = starts[x]; link < starts[x + 1]; link++)
            sum += line[sources[link]];
        to[x] = fma(share, sum - from[x], from[x]);
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* PoCL 3.1 miscompiles a branch after the last barrier */
}
