/* The least or the greatest, as EXTREME says, of a square, a disk or a diamond. */

#if SEPARABLE

INLINE cells extreme_along(place_in_tile at, int step_x, int step_y)
{
    cells result = TAP(at, 0, 0);
#pragma unroll
    for (int i = 1; i <= REACH_X; i++)
        result = EXTREME(
            result, EXTREME(TAP(at, -i * step_x, -i * step_y), TAP(at, i * step_x, i * step_y)));
    return result;
}

INLINE cells column(place_in_tile at)
{
    return extreme_along(at, 0, 1);
}

INLINE cells window(place_in_tile at)
{
    return extreme_along(at, 1, 0);
}

#else

/* The host defines `reaches`: how far each row extends to either side. */
INLINE cells window(place_in_tile at)
{
    cells result = TAP(at, 0, 0);
    UNROLL_ROWS
    for (int dy = -REACH_Y; dy <= REACH_Y; dy++) {
        cells left = TAP(at, 0, dy), right = left;
#if SMALL
#pragma unroll
#endif
        for (int dx = 1; dx <= reaches[dy + REACH_Y]; dx++) {
            left = EXTREME(left, TAP(at, -dx, dy));
            right = EXTREME(right, TAP(at, dx, dy));
        }
        result = EXTREME(result, EXTREME(left, right));
    }
    return result;
}

#endif
