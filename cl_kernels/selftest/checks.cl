/* The kernels with which `weir selftest` checks a driver. A work-item has one word, and each kernel
 * keeps to one ability, so that a wrong word tells which is at fault. */
#pragma OPENCL FP_CONTRACT OFF

#define GROUP 32 /* GROUP_SIZE in bench.h */

/* No two of these commute. */
kernel void stir(global uint *words, uint by)
{
    words[get_global_id(0)] = words[get_global_id(0)] * 3 + by;
}

/* With padding inside, but like the shipped kernels' structs none at its end, which rusticl 22
 * leaves out of the size. */
typedef struct {
    ushort first;
    ulong wide;
    uint spare, last;
} parcel;

kernel void echo(global uint *words, uchar byte, ulong wide, float real, parcel whole,
                 global const uint *absent, global const uint *present)
{
    words[0] = byte;
    words[1] = (uint)wide;
    words[2] = (uint)(wide >> 32);
    words[3] = as_uint(real);
    words[4] = whole.first;
    words[5] = (uint)(whole.wide >> 32);
    words[6] = whole.last;
    words[7] = absent ? 1 : 0;
    words[8] = present[0];
}

/* Three words for each work-item, with a byte for each dimension. */
kernel void locate(global uint *words)
{
    size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
    words += 3 * (row * get_global_size(0) + get_global_id(0));
    words[0] = get_group_id(0) | get_group_id(1) << 8 | get_group_id(2) << 16;
    words[1] = get_local_id(0) | get_local_id(1) << 8 | get_local_id(2) << 16;
    words[2] = get_num_groups(0) * get_local_size(0) | get_num_groups(1) * get_local_size(1) << 8 |
               get_num_groups(2) * get_local_size(2) << 16;
}

/* Two arguments and an array of its own, none of which may overlap. */
kernel void mirror(global uint *words, local uint *first, local uint *second)
{
    local uint third[GROUP];
    uint own = get_local_id(0), word = words[get_global_id(0)];
    first[own] = word;
    second[own] = word >> 8;
    third[own] = word >> 16;
    barrier(CLK_LOCAL_MEM_FENCE);
    words[get_global_id(0)] =
        first[GROUP - 1 - own] + second[GROUP - 1 - own] + third[GROUP - 1 - own];
}

/* Prefix sums of each group, with barriers in a loop. */
kernel void accumulate(global uint *words)
{
    local uint sums[GROUP];
    uint own = get_local_id(0);
    sums[own] = words[get_global_id(0)];
    for (uint reach = 1; reach < GROUP; reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint before = own >= reach ? sums[own - reach] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[own] += before;
    }
    words[get_global_id(0)] = sums[own];
}

kernel void contend(global const uint *words, global uint *totals)
{
    local uint sum[1];
    uint word = words[get_global_id(0)];
    if (get_local_id(0) == 0)
        sum[0] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&sum[0], word);
    atomic_inc(&totals[1]);
    atomic_min(&totals[2], word);
    atomic_max(&totals[3], word);
    atomic_or(&totals[4], 1u << (word & 31));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_add(&totals[0], sum[0]);
}

/* Three numbers become a product and a sum rounded twice, the same rounded once, and a difference.
 */
kernel void calculate(global float *numbers)
{
    numbers += 3 * get_global_id(0);
    float a = numbers[0], b = numbers[1], c = numbers[2];
    numbers[0] = a * b + c;
    numbers[1] = fma(a, b, c);
    numbers[2] = (a + c) - c;
}
