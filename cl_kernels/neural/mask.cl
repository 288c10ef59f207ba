/* From a network's scores for each class to a mask at the picture's size. */

/* A work-item for each pixel, and the items along dimension 1. */
kernel void make_mask(BATCH, global const float *arena, port where, scoring s)
{
    global const frame *out = OUTPUT_FRAME(where.first + get_global_id(1));
    global const float *scores = arena + port_offset(where, get_global_id(1));
    ulong number = get_global_id(0);
    if (number >= (ulong)out->width * out->height)
        return;
    float x = (number % out->width + 0.5f) / out->width;
    float y = (number / out->width + 0.5f) / out->height;
    output[out->offset + number] = s.wanted < 0
                                       ? likeliest_at(scores, s.from, x, y)
                                       : (uint)(255.0f * probability_at(scores, s, x, y) + 0.5f);
}
