/* From a picture to a tensor: resampled as Pillow does it, rows first, and normalised. Alpha is
 * ignored. Both kernels have the items along dimension 1. */

/* A block in common/axis.h is the first input, the end, and where the weights of its four outputs
 * begin. */
#define FEEDING \
    global const placing *placings, global const int4 *table, global float4 *scratch, recipe r

/* A work-item for each row that is needed, and four columns of the tensor. */
kernel void narrow_rows(BATCH, FEEDING)
{
    placing p = placings[get_global_id(1)];
    uint blocks = (r.to.width + 3) / 4, number = get_global_id(0) % blocks,
         row = get_global_id(0) / blocks;
    if (row >= p.rows)
        return;
    image in = INPUT(0, get_global_id(1));
    int4 block = table[p.across + number];
    float4 sums[3] = {0.0f, 0.0f, 0.0f}, zero = 0.0f, one = 1.0f;
    for (int x = block.x; x < block.y; x++) {
        pixel sample = load_inside(in, x, p.top + row);
        float4 weights =
            as_float4(table[block.z + x - block.x]) * level_share(white(LOADED_SAMPLE));
        sums[0] += sample.r * weights;
        sums[1] += sample.g * weights;
        sums[2] += sample.b * weights;
    }
    for (int c = 0; c < 3; c++)
        scratch[p.scratch + (row * blocks + number) * 3 + c] =
            LOADED_SAMPLE == F32 ? sums[c] : clamp(sums[c], zero, one);
}

/* A work-item for each pixel of the tensor. With a port of no size, the tensors are the outputs. */
kernel void make_tensor(BATCH, FEEDING, global float *arena, port where)
{
    uint place = get_global_id(1), item = min(where.first + place, where.last);
    uint x = get_global_id(0) % r.to.width, y = get_global_id(0) / r.to.width;
    if (y >= r.to.height)
        return;
    placing p = placings[item];
    int4 block = table[p.down + y / 4];
    float color[3] = {0.0f, 0.0f, 0.0f};
    for (int row = block.x; row < block.y; row++) {
        float weight = ((global const float *)(table + block.z + row - block.x))[y % 4];
        global const float4 *from =
            scratch + p.scratch + ((row - p.top) * ((r.to.width + 3) / 4) + x / 4) * 3;
        for (int c = 0; c < 3; c++)
            color[c] += weight * ((global const float *)(from + c))[x % 4];
    }
    for (int c = 0; c < 3 && LOADED_SAMPLE != F32; c++)
        color[c] = clamp(color[c], 0.0f, 1.0f);
    if (r.to.channels == 1)
        color[0] = 0.299f * color[0] + 0.587f * color[1] + 0.114f * color[2];

    global float *to = where.size ? arena + port_offset(where, place)
                                  : (global float *)(output + OUTPUT_FRAME(item)->offset);
    to += y * r.to.row_stride + x * r.to.column_stride;
#pragma unroll /* rusticl 22 crashes on an index into an argument that is not constant */
    for (int c = 0; c < 3; c++)
        if (c < r.to.channels)
            to[c * r.to.channel_stride] = color[r.reverses ? 2 - c : c] * r.scale[c] + r.shift[c];
}
