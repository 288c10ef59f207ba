/* A weighted sum, row by row. The host defines `weights`, already divided. */
INLINE cells window(place_in_tile at)
{
    cells sum = KEY_OFFSET * white(LOADED_SAMPLE);
    UNROLL_ROWS
    for (int row = 0; row <= 2 * REACH_Y; row++) {
        cells part = 0.0f;
#pragma unroll
        for (int i = 0; i <= 2 * REACH_X; i++) {
            uint weight = weights[row * (2 * REACH_X + 1) + i];
            if (!SMALL || weight)
                part = fma(TAP(at, i - REACH_X, row - REACH_Y), (cells)as_float(weight), part);
        }
        sum += part;
    }
    return sum;
}
