/* From a network's scores for each class to a mask at the picture's size. */

/* Bilinear, between the centres of the scores. */
INLINE float score_at(global const float *scores, canvas from, float x, float y, uint channel)
{
    x = clamp(x * from.width - 0.5f, 0.0f, from.width - 1.0f);
    y = clamp(y * from.height - 0.5f, 0.0f, from.height - 1.0f);
    uint column = x, row = y;
    uint right = column + 1 < from.width ? from.column_stride : 0;
    uint down = row + 1 < from.height ? from.row_stride : 0;
    scores += row * from.row_stride + column * from.column_stride + channel * from.channel_stride;
    float upper = scores[0] + (x - column) * (scores[right] - scores[0]);
    float lower = scores[down] + (x - column) * (scores[down + right] - scores[down]);
    return upper + (y - row) * (lower - upper);
}

/* A work-item for each pixel, and the items along dimension 1. With `wanted` below zero, the level
 * is the likeliest class's number; otherwise it is that class's probability. */
kernel void make_mask(BATCH, global const float *arena, port where, canvas from, int wanted,
                      int are_logits)
{
    global const frame *out = OUTPUT_FRAME(where.first + get_global_id(1));
    global const float *scores = arena + port_offset(where, get_global_id(1));
    ulong number = get_global_id(0);
    if (number >= (ulong)out->width * out->height)
        return;
    float x = (number % out->width + 0.5f) / out->width,
          y = (number / out->width + 0.5f) / out->height;
    float level = 0.0f, best = -INFINITY, own = score_at(scores, from, x, y, max(wanted, 0));
    float total =
        from.channels == 1 ? exp(-own) : 0.0f; /* one class stands against a score of zero */
    for (uint c = 0; c < from.channels && (wanted < 0 || are_logits); c++) {
        float score = score_at(scores, from, x, y, c);
        level = score > best ? c : level;
        best = max(score, best);
        total += exp(score - own);
    }
    if (wanted >= 0)
        level = 255.0f * (are_logits ? 1.0f / total : own);
    output[out->offset + number] = level > 0.0f ? min(level, 255.0f) + 0.5f : 0.0f;
}
