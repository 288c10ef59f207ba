/* Blur and sharpen as a window filter in fixed point, which doubles a CPU's lanes. */

INLINE cells gaussian_along(place_in_tile at, int step_x, int step_y)
{
    cells even = (cell)0, odd = (cell)0;
#pragma unroll
    for (int i = -RADIUS; i <= RADIUS; i++) {
        cells term = times(TAP(at, i * step_x, i * step_y), WEIGHT(RADIUS + i).s0 * 32768.0f);
        *(i % 2 ? &odd : &even) += term;
    }
    return even + odd;
}

INLINE cells column(place_in_tile at)
{
    return gaussian_along(at, 0, 1);
}

INLINE cells window(place_in_tile at)
{
    return gaussian_along(at, 1, 0);
}
