/* Reading a network's scores for each class at any point of the picture, whose sides are 1. */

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

INLINE uint likeliest_at(global const float *scores, canvas from, float x, float y)
{
    uint found = 0;
    float best = -INFINITY;
    for (uint c = 0; c < from.channels; c++) {
        float score = score_at(scores, from, x, y, c);
        found = score > best ? c : found;
        best = score > best ? score : best;
    }
    return found;
}

/* Of the class that is wanted. One class alone stands against a score of zero. */
INLINE float probability_at(global const float *scores, scoring s, float x, float y)
{
    float own = score_at(scores, s.from, x, y, s.wanted);
    if (s.are_logits) {
        float total = s.from.channels == 1 ? exp(-own) : 0.0f;
        for (uint c = 0; c < s.from.channels; c++)
            total += exp(score_at(scores, s.from, x, y, c) - own);
        own = 1.0f / total;
    }
    return own > 0.0f ? min(own, 1.0f) : 0.0f;
}
