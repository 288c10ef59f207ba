/* The second input over the first. Each work-item takes LANES pixels at a time. */
kernel void map(BATCH)
{
    size_t item = get_global_id(1);
    image below = INPUT(0, item), above = INPUT(1, item), out = OUTPUT(item);
    for (int turn = 0, x, y; next_pixels(out, &turn, &x, &y);)
        store(out, x, y,
              composite(rescale(load(below, x, y), LOADED_SAMPLE),
                        rescale(load(above, x, y), INPUT1_SAMPLE)));
}
