/* The layers that take little of a network's time. Each is split as EACH_VECTOR does it. */

INLINE vector combine_two(vector a, vector b, uint mode)
{
    switch (mode) {
    case ADD:
        return a + b;
    case SUBTRACT:
        return a - b;
    case MULTIPLY:
        return a * b;
    case DIVIDE:
        return a / b;
    case POWER:
        return pow(a, b);
    case LEAST:
        return WHERE(a < b, a, b);
    case GREATEST:
        return WHERE(a > b, a, b);
    case EQUAL:
        return WHERE(a == b, 1.0f, 0.0f);
    case LESS:
        return WHERE(a < b, 1.0f, 0.0f);
    case GREATER:
        return WHERE(a > b, 1.0f, 0.0f);
    case NOT_LESS:
        return WHERE(a >= b, 1.0f, 0.0f);
    case NOT_GREATER:
        return WHERE(a <= b, 1.0f, 0.0f);
    case REMAINDER:
        return fmod(a, b);
    default:
        return WHERE(a < 0.0f, a * b, a);
    }
}

kernel void combine(BATCH, NETWORK)
{
    EACH_VECTOR(at)
    {
        vector value = FETCH(a, 0);
        if (l.mode == CHOOSE)
            value = WHERE(value != 0.0f, FETCH(b, 0), FETCH(c, 0));
        else if (l.mode != COPY)
            value = combine_two(value, FETCH(b, 0), l.mode);
        DEPOSIT(value);
    }
}

/* Gathers, pads or resamples along one axis. For each place on it, b has a value to start from, and
 * then `length` pairs of a place in a and its weight. */
kernel void blend(BATCH, NETWORK)
{
    EACH_VECTOR(at)
    {
        global const float *taps = (global const float *)ADDRESS(b, 0);
        vector sum = *taps++;
        for (uint i = 0; i < l.length; i++, taps += 2)
            if (taps[1] != 0.0f)
                sum += taps[1] * FETCH(a, as_int(taps[0]) * l.step_a);
        DEPOSIT(sum);
    }
}

/* Matrix products in which neither side is constant. */
kernel void multiply(BATCH, NETWORK)
{
    EACH_VECTOR(at)
    {
        vector sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
        int k = 0;
        for (; k + 4 <= l.length; k += 4)
#pragma unroll
            for (int i = 0; i < 4; i++)
                sums[i] = fma(FETCH(a, (k + i) * l.step_a), FETCH(b, (k + i) * l.step_b), sums[i]);
        for (; k < l.length; k++)
            sums[0] = fma(FETCH(a, k * l.step_a), FETCH(b, k * l.step_b), sums[0]);
        DEPOSIT(sums[0] + sums[1] + (sums[2] + sums[3]));
    }
}

kernel void reduce(BATCH, NETWORK)
{
    EACH_VECTOR(at)
    {
        vector result = FETCH(a, 0);
        for (int k = 1; k < l.length; k++) {
            vector next = FETCH(a, k * l.step_a);
            result = l.mode == MULTIPLY   ? result * next
                     : l.mode != GREATEST ? result + next
                                          : WHERE(next > result, next, result);
        }
        DEPOSIT(l.mode == AVERAGE ? result / (float)l.length : result);
    }
}

/* How many of an output's taps lie in the input or its padding. */
INLINE int padded_taps(const window *w, int output)
{
    int room = w->inputs + w->before + w->after - output * w->stride;
    return min(w->taps, (room + w->dilation - 1) / w->dilation);
}

/* Pools, and convolves each channel alone. The last sides are rows, columns and channels; a stays
 * put along the first two. The weights lie tap by tap. */
kernel void slide(BATCH, NETWORK)
{
    EACH_VECTOR(at)
    {
        int y = at.index[LAST - 2], x = at.index[LAST - 1], channel = at.index[LAST], found = 0;
        global const float *taps = weights + l.weights + channel;
        vector result = l.mode == GREATEST ? -INFINITY : 0.0f;
        if (l.mode == WEIGH_TAPS)
            result = fetch_floats(weights + l.bias + channel, 1, at.count);
        for (int j = 0; j < l.down.taps; j++) {
            int row = find_tap(&l.down, y, j);
            for (int i = 0; i < l.across.taps; i++, taps += l.sides[LAST]) {
                int column = find_tap(&l.across, x, i);
                if (row < 0 || column < 0)
                    continue;
                vector next = FETCH(a, row * l.step_a + column * l.step_b);
                found++;
                if (l.mode == WEIGH_TAPS)
                    result = fma(next, fetch_floats(taps, 1, at.count), result);
                else
                    result =
                        l.mode != GREATEST ? result + next : WHERE(next > result, next, result);
            }
        }
        if (l.mode == AVERAGE_WITH_PADDING)
            found = padded_taps(&l.down, y) * padded_taps(&l.across, x);
        DEPOSIT(l.mode == AVERAGE || l.mode == AVERAGE_WITH_PADDING ? result / (float)found
                                                                    : result);
    }
}
