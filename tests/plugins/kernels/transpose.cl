/* Swaps the axes. Each work-item takes one pixel at a time. */
kernel void map(BATCH)
{
    size_t item = get_global_id(1);
    for (int turn = 0, x, y; next_pixels(OUTPUT(item), &turn, &x, &y);)
        store(OUTPUT(item), x, y, load(INPUT(0, item), y, x));
}
