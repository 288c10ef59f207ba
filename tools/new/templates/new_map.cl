/* The lightest value in a square around each pixel. Each work-item takes LANES pixels at a time,
 * and load() replicates the edges. */
kernel void map(BATCH)
{
    image in = INPUT(0, get_global_id(1)), out = OUTPUT(get_global_id(1));
    for (int turn = 0, x, y; next_pixels(out, &turn, &x, &y);) {
        pixel lightest = load(in, x, y);
        for (int dy = -KEY_RADIUS; dy <= KEY_RADIUS; dy++) {
            for (int dx = -KEY_RADIUS; dx <= KEY_RADIUS; dx++) {
                pixel p = load(in, x + dx, y + dy);
                lightest.r = max(lightest.r, p.r);
                lightest.g = max(lightest.g, p.g);
                lightest.b = max(lightest.b, p.b);
            }
        }
        store(out, x, y, lightest);
    }
}
