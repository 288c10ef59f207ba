/* The second input over the first.
 *
 * A work-group takes part of a row, and each of its work-items LANES pixels at a time. Nothing is
 * fused into the inputs of a join and their frames match the output's, so they are read directly.
 */
kernel void map(BATCH)
{
    size_t item = get_global_id(1);
    image out = OUTPUT(item);
    frame f = *out.frame;
    int x, y;
    if (!find_tile(out.frame, MAP_TILE_WIDTH, 1, &x, &y))
        return;
    ulong start = (ulong)y * f.width + x;
    global const uchar *first = INPUT(0, item).data + start * INPUT_SIZE;
    global const uchar *second =
        INPUT(1, item).data + start * PIXEL_SIZE(INPUT1_CHANNELS, INPUT1_SAMPLE);
    int count = min(MAP_TILE_WIDTH, (int)f.width - x);
    for (int i = get_local_id(0) * LANES; i < count; i += get_local_size(0) * LANES) {
        pixel below = read_pixels(first, i, count, INPUT0_CHANNELS, INPUT0_SAMPLE);
        pixel above = read_pixels(second, i, count, INPUT1_CHANNELS, INPUT1_SAMPLE);
        pixel p = composite(rescale(below, INPUT0_SAMPLE), rescale(above, INPUT1_SAMPLE));
        p = as_stored(out, f.x + x + i, f.y + y, p);
        write_pixels(out.data + start * OUTPUT_SIZE, i, count, &p, OUTPUT_CHANNELS, OUTPUT_SAMPLE);
    }
}
