/* The device forms of the raw codec, with one work-item for an item. */

kernel void decode(BATCH, global const uchar *files, global const ulong *starts)
{
    global const frame *out = OUTPUT_FRAME(get_global_id(0));
    for (ulong i = 0; i < out->length; i++)
        output[out->offset + i] = files[starts[get_global_id(0)] + i] ^ 0x5a;
}

kernel void encode(BATCH, global uchar *files)
{
    global const frame *in = INPUT_FRAME(0, get_global_id(0));
    for (ulong i = 0; i < in->length; i++)
        files[in->offset + i] = input0[in->offset + i] ^ 0x5a;
}
