/* Copying tensors in and out of a network. Each kernel has a work-item for each value, and the
 * items along dimension 1. */

INLINE ulong port_offset(port where, uint place)
{
    return where.start + (ulong)(place / where.packing) * where.size +
           place % where.packing * where.length;
}

kernel void take_tensors(BATCH, global float *arena, port where)
{
    uint place = get_global_id(1), i = get_global_id(0);
    global const frame *in = INPUT_FRAME(0, min(where.first + place, where.last));
    if (i < where.length)
        arena[port_offset(where, place) + i] = ((global const float *)(input0 + in->offset))[i];
}

kernel void give_tensors(BATCH, global const float *arena, port where)
{
    uint place = get_global_id(1), i = get_global_id(0);
    global const frame *out = OUTPUT_FRAME(where.first + place);
    if (i < where.length)
        ((global float *)(output + out->offset))[i] = arena[port_offset(where, place) + i];
}
