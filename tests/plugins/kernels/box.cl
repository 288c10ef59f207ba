/* The mean of a square around each pixel. Each work-item takes LANES pixels at a time. */
kernel void map(BATCH)
{
    image in = INPUT(0, get_global_id(1)), out = OUTPUT(get_global_id(1));
    for (int turn = 0, x, y; next_pixels(out, &turn, &x, &y);) {
        pixel sum = {0};
        for (int dy = -KEY_RADIUS; dy <= KEY_RADIUS; dy++) {
            for (int dx = -KEY_RADIUS; dx <= KEY_RADIUS; dx++) {
                pixel p = load(in, x + dx, y + dy);
                sum.r += p.r, sum.g += p.g, sum.b += p.b, sum.a += p.a;
            }
        }
        float share = KEY_RADIUS == 1 ? 0.11111111f : 0.04f;
        sum.r *= share, sum.g *= share, sum.b *= share, sum.a *= share;
        store(out, x, y, sum);
    }
}
