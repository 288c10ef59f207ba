/* A work-group of two for each pixel of one gray image, along dimensions 1 and 2. The pixel becomes
 * x + 3 y + 5 width + 7 height, with each term passed through local memory of another kind. */
kernel void number(BATCH, local uchar *column, local uint4 row[])
{
    local uint width, height[1];
    local uint *sides[] = {&width, height};
    if (get_local_id(0)) {
        *column = get_group_id(1);
        row[0] = get_global_id(2);
        *sides[0] = get_num_groups(1);
        *sides[1] = get_global_size(2);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    global uchar *to = output + OUTPUT_FRAME(0)->offset;
    if (!get_local_id(0))
        to[row->w * width + get_group_id(1)] = *column + 3 * row->x + 5 * width + 7 * height[0];
}
