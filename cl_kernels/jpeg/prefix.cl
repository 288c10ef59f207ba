/* A prefix sum over a work-group whose size is a multiple of 16. */

#define PREFIX_ROOM(group_size) ((group_size) + (group_size) / 16)

/* The sum of `value` over the work-items before this one. All of them must call it. */
INLINE uint sum_before(uint value, local uint *room)
{
    uint own = get_local_id(0), sum = 0;
    local uint *sixteens = room + get_local_size(0);
    room[own] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = own & ~15; i < own; i++)
        sum += room[i];
    if (own % 16 == 15)
        sixteens[own / 16] = sum + value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = 0; i < own / 16; i++)
        sum += sixteens[i];
    return sum;
}

/* Shares `count` things out among the work-group, in runs. */
INLINE void share_out(uint count, uint *first, uint *end)
{
    uint size = get_local_size(0), each = (count + size - 1) / size;
    *first = min((uint)get_local_id(0) * each, count);
    *end = min(*first + each, count);
}
