/* The length of Sobel's gradient. */
INLINE cells window(place_in_tile at)
{
    cells falling = TAP(at, 1, 1) - TAP(at, -1, -1), rising = TAP(at, 1, -1) - TAP(at, -1, 1);
    cells across = fma(TAP(at, 1, 0) - TAP(at, -1, 0), (cells)2.0f, falling + rising);
    cells down = fma(TAP(at, 0, 1) - TAP(at, 0, -1), (cells)2.0f, falling - rising);
    return weir_sqrt(fma(across, across, down * down)) * KEY_SCALE;
}
