/* Vector addition on flat arrays. */
#define GROUP (CPU ? 1 : 256)

/* A work-group takes 4,096 places. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
add(global const float *restrict left, global const float *restrict right,
    global float *restrict sum, int count)
{
    int first = get_group_id(0) * 4096, end = min(first + 4096, count);
    for (int i = first + get_local_id(0); i < end; i += GROUP)
        sum[i] = left[i] + right[i];
}
