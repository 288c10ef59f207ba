/* The frame around a user's statements, which replace the word in capitals and may jump to the
 * label.
 *
 * They are scalar, since C means something else over vectors. On a CPU the compiler makes vector
 * code of the loop over the lanes, branches included, wherever that keeps their meaning. */
void apply(pixel *weir_pixel, int weir_channels)
{
    float weir_max = weir_pixel->max, weir_level = level_share(weir_max);
    float weir_r[LANES], weir_g[LANES], weir_b[LANES], weir_a[LANES], weir_x[LANES], weir_y[LANES];
    TO_ARRAY(weir_pixel->r * weir_level, weir_r);
    TO_ARRAY(weir_pixel->g * weir_level, weir_g);
    TO_ARRAY(weir_pixel->b * weir_level, weir_b);
    TO_ARRAY(weir_pixel->a * weir_level, weir_a);
    TO_ARRAY(weir_pixel->x, weir_x);
    TO_ARRAY(weir_pixel->y, weir_y);
#if LANES > 1 && defined(__clang__)
#pragma clang loop vectorize_width(LANES) unroll(disable)
#endif
    for (int weir_lane = 0; weir_lane < LANES; weir_lane++) {
        float x = weir_x[weir_lane], y = weir_y[weir_lane];
        float width = weir_pixel->width, height = weir_pixel->height;
        do { /* so that a stray break ends only its own lane */
            float r = weir_r[weir_lane], g = weir_g[weir_lane];
            float b = weir_b[weir_lane], a = weir_a[weir_lane];
            STATEMENTS;
        weir_done:
            weir_r[weir_lane] = r, weir_g[weir_lane] = g;
            weir_b[weir_lane] = b, weir_a[weir_lane] = a;
        } while (0);
    }
    weir_pixel->r = FROM_ARRAY(weir_r) * weir_max;
    weir_pixel->g = FROM_ARRAY(weir_g) * weir_max;
    weir_pixel->b = FROM_ARRAY(weir_b) * weir_max;
    weir_pixel->a = FROM_ARRAY(weir_a) * weir_max;
}
