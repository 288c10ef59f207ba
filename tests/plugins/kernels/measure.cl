/* Kernels over the bytes of an item, each with one work-item for an item. */

kernel void peak(BATCH, global uint *peaks)
{
    global const frame *in = INPUT_FRAME(0, get_global_id(0));
    uint most = 0;
    for (ulong i = 0; i < in->length; i++)
        most = max(most, (uint)input0[in->offset + i]);
    peaks[get_global_id(0)] = most;
}

kernel void lift(BATCH, global const uint *amounts, global const uint *extra)
{
    size_t item = get_global_id(0);
    global const frame *in = INPUT_FRAME(0, item);
    for (ulong i = 0; i < in->length; i++)
        output[OUTPUT_FRAME(item)->offset + i] = input0[in->offset + i] + amounts[item] - *extra;
}

/* Leaves out the black rows at the bottom. */
kernel void trim(BATCH)
{
    global const frame *in = INPUT_FRAME(0, get_global_id(0));
    global frame *out = OUTPUT_FRAME(get_global_id(0));
    uint height = 0;
    for (ulong i = 0; i < in->length; i++)
        if ((output[out->offset + i] = input0[in->offset + i]))
            height = i / in->stride + 1;
    out->height = height;
    out->status = height ? 0 : 1;
}

/* An image becomes a tensor. */
kernel void row_sums(BATCH)
{
    global const frame *in = INPUT_FRAME(0, get_global_id(0));
    global int *sums = (global int *)(output + OUTPUT_FRAME(get_global_id(0))->offset);
    for (uint y = 0; y < in->height; y++) {
        sums[y] = 0;
        for (uint i = 0; i < in->stride; i++)
            sums[y] += input0[in->offset + y * in->stride + i];
    }
}

/* Copies a table, and doubles its first column. */
kernel void twice(BATCH)
{
    global const frame *in = INPUT_FRAME(0, get_global_id(0));
    global uchar *table = output + OUTPUT_FRAME(get_global_id(0))->offset;
    for (ulong i = 0; i < in->length; i++)
        table[i] = input0[in->offset + i];
    global const ulong *count_and_offset = (global const ulong *)(table + 8 + 112);
    global int *values = (global int *)(table + count_and_offset[1]);
    for (ulong i = 0; i < count_and_offset[0]; i++)
        values[i] *= 2;
}
