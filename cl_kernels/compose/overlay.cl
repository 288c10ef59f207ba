/* A mark over each picture.
 *
 * A work-group takes a tile, and each of its work-items LANES pixels of it at a time. A tile that
 * the mark misses is copied as it is, if nothing else would change it. The host defines the tile's
 * size and the mark's format. */

/* Floats go the long way, which clears their NaNs. */
#define PLAIN \
    (!FUSED_LOAD && !FUSED_STORE && INPUT0_CHANNELS == OUTPUT_CHANNELS && OUTPUT_SAMPLE != F32)

typedef struct {
    global const uchar *data;
    int width, height, left, top;
} mark;

/* From a distance to the mark's corner to a position in the mark, or in the gap after it. */
INLINE int wrap(int distance, int size, int gap)
{
    if (!KEY_TILE)
        return distance;
    int rest = distance % (size + gap);
    return rest < 0 ? rest + size + gap : rest;
}

/* LANES pixels of the mark's row from column `u`, clear where they miss it. */
INLINE pixel read_mark(global const uchar *row, int u, int width, int gap)
{
    if (u >= 0 && u + LANES <= width)
        return read_lanes(row + u * PIXEL_SIZE(MARK_CHANNELS, MARK_SAMPLE), MARK_CHANNELS,
                          MARK_SAMPLE);
    float values[MARK_CHANNELS][LANES], inside[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        int column = wrap(u + lane, width, gap), nearest = clamp(column, 0, width - 1);
        inside[lane] = column == nearest;
        for (int c = 0; c < MARK_CHANNELS; c++)
            values[c][lane] = read_sample(row, nearest * MARK_CHANNELS + c, MARK_SAMPLE);
    }
    real channel[MARK_CHANNELS];
    for (int c = 0; c < MARK_CHANNELS; c++)
        channel[c] = FROM_ARRAY(values[c]);
    pixel p = make_pixel(channel, MARK_CHANNELS, MARK_SAMPLE);
    p.a *= FROM_ARRAY(inside);
    return p;
}

/* Both images start on a multiple of 16 bytes, so all but the ends goes in words of that size. */
INLINE void copy_bytes(global uchar *to, global const uchar *from, ulong start, int count)
{
    int head = min((int)(-start % 16), count), words = (count - head) / 16;
    to += start, from += start;
    for (int i = get_local_id(0); i < words; i += get_local_size(0))
        ((global uint4 *)(to + head))[i] = ((global const uint4 *)(from + head))[i];
    for (int i = get_local_id(0); i < count - 16 * words; i += get_local_size(0)) {
        int at = i < head ? i : i + 16 * words;
        to[at] = from[at];
    }
}

INLINE void mark_row(image in, image out, mark m, int gap, int left, int count, int y)
{
    int v = wrap(y - m.top, m.height, gap);
    bool crosses =
        v >= 0 && v < m.height && (KEY_TILE || (left < m.left + m.width && left + count > m.left));
    if (PLAIN && !crosses) {
        global const frame *f = out.frame;
        copy_bytes(out.data, in.data, (ulong)(y - f->y) * f->stride + (left - f->x) * OUTPUT_SIZE,
                   count * OUTPUT_SIZE);
        return;
    }
    ulong start = (ulong)(crosses ? v : 0) * m.width * PIXEL_SIZE(MARK_CHANNELS, MARK_SAMPLE);
    for (int x = left + get_local_id(0) * LANES; x < left + count; x += get_local_size(0) * LANES) {
        pixel p = load(in, x, y);
        int u = wrap(x - m.left, m.width, gap);
        if (crosses && u > -LANES && (u < m.width || (KEY_TILE && u + LANES > m.width + gap)))
            p = composite(p, rescale(read_mark(m.data + start, u, m.width, gap), MARK_SAMPLE));
        store(out, x, y, p);
    }
}

/* For the items from `first` on, which share a mark. `corners` has its left and top in each. */
kernel void overlay(BATCH, int first, global const int *corners, global const uchar *pixels,
                    int width, int height, int gap)
{
    int item = first + get_global_id(1), x, y;
    image in = INPUT(0, item), out = OUTPUT(item);
    global const frame *f = out.frame;
    if (!find_tile(f, TILE_WIDTH, TILE_HEIGHT, &x, &y))
        return;
    mark m = {pixels, width, height, corners[2 * item], corners[2 * item + 1]};
    int count = min(TILE_WIDTH, (int)f->width - x), end = min(y + TILE_HEIGHT, (int)f->height);
    for (; y < end; y++)
        mark_row(in, out, m, gap, f->x + x, count, f->y + y);
}
