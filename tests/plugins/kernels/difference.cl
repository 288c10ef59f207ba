/* The first input less the second. Each work-item takes LANES pixels at a time. */
kernel void map(BATCH)
{
    size_t item = get_global_id(1);
    for (int turn = 0, x, y; next_pixels(OUTPUT(item), &turn, &x, &y);) {
        pixel p = load(INPUT(0, item), x, y), q = load(INPUT(1, item), x, y);
        p.r -= q.r, p.g -= q.g, p.b -= q.b;
        store(OUTPUT(item), x, y, p);
    }
}
