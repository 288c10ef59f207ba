/* From planes to upright pixels, with libjpeg's fancy upsampling and its colour conversion.
 *
 * Blue and red chroma travel together, in the halves of one word. A pixel has red in its low byte.
 */

/* Adds `weight` times the four samples at `at`. */
INLINE void add_four(uint *sums, global const uchar *blue, global const uchar *red, uint at,
                     uint weight)
{
    uint blues = *(global const uint *)(blue + at), reds = *(global const uint *)(red + at);
#pragma unroll
    for (int i = 0; i < 4; i++)
        sums[i] += weight * splice(byte_of(blues, i), 2, reds, i, 1);
}

/* Adds to `sums` the samples of one row that eight pixels from `x` depend on. */
INLINE void add_row(uint *sums, global const scan *s, global const uchar *samples, uint x, uint row,
                    uint weight)
{
    global const plane *p = s->planes + 1;
    global const uchar *blue = samples + p[0].offset + (ulong)row * p->pitch;
    global const uchar *red = samples + p[1].offset + (ulong)row * p->pitch;
    if (s->halved_across) {
        uint before = max(x / 2, 1U) - 1, after = min(x / 2 + 4, p->width - 1);
        sums[0] += weight * (blue[before] | red[before] << 16);
        add_four(sums + 1, blue, red, x / 2, weight);
        sums[5] += weight * (blue[after] | red[after] << 16);
    } else {
        add_four(sums, blue, red, x, weight);
        add_four(sums + 4, blue, red, x + 4, weight);
    }
}

/* A doubled sample is three parts the nearest and one part the next, in each direction. Ties go up
 * and down by turns. */
INLINE void upsample_eight(uint *chroma, global const scan *s, global const uchar *samples, uint x,
                           uint y)
{
    uint sums[8] = {0, 0, 0, 0, 0, 0, 0, 0}, row = y >> s->halved_down;
    uint far_down = s->blends & s->halved_down, far = s->blends;
    add_row(sums, s, samples, x, row, 4 - far_down);
    if (far_down)
        add_row(sums, s, samples, x,
                y % 2 ? min(row + 1, s->planes[1].height - 1) : max(row, 1U) - 1, 1);
    if (!s->halved_across) {
#pragma unroll
        for (int i = 0; i < 8; i++)
            chroma[i] = (sums[i] + (1 + y % 2) * BOTH) >> 2;
        return;
    }
    uint left_bias = (s->halved_down ? 8 : 4) * BOTH, right_bias = (s->halved_down ? 7 : 8) * BOTH;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        uint near = (4 - far) * sums[i + 1];
        uint after = x / 2 + i + 1 < s->planes[1].width ? sums[i + 2] : sums[i + 1];
        chroma[2 * i] = (near + far * sums[i] + left_bias) >> 4;
        chroma[2 * i + 1] = (near + far * after + right_bias) >> 4;
    }
}

/* The weights have 16 bits of fraction, so each level ends up in the third byte of its sum. */
INLINE uint to_rgb(uint luma, uint chroma)
{
    int blue = byte_of(chroma, 0) - 128, red = byte_of(chroma, 2) - 128, base = luma << 16 | 0x8000;
    uint r = clamp(base + 91881 * red, 0, 0xffffff);
    uint g = clamp(base - 22554 * blue - 46802 * red, 0, 0xffffff);
    uint b = clamp(base + 116130 * blue, 0, 0xffffff);
    return splice(splice(b, 0, r, 2, 1), 1, g, 2, 1);
}

/* Eight pixels side by side, in as few stores as their address allows. */
INLINE void store_eight(global uchar *to, const uint *pixels)
{
    enum {
        WORDS = 2 * OUTPUT_CHANNELS
    };
    uint words[WORDS], head = -(size_t)to % 4;
#pragma unroll
    for (int i = 0; i < WORDS; i++) {
        const uint *from = pixels + 4 * i / OUTPUT_CHANNELS;
        words[i] = OUTPUT_CHANNELS == 3
                       ? splice(from[0] >> 8 * (i % 3), 3 - i % 3, from[1], 0, 1 + i % 3)
                       : from[0] | from[1] << 8 | from[2] << 16 | from[3] << 24;
    }
    if ((size_t)to % 8 == 0) {
#pragma unroll
        for (int i = 0; i < WORDS / 2; i++)
            ((global uint2 *)to)[i] = (uint2)(words[2 * i], words[2 * i + 1]);
        return;
    }
#pragma unroll
    for (int i = 0; i < WORDS - 1; i++)
        ((global uint *)(to + head))[i] = ((ulong)words[i + 1] << 32 | words[i]) >> 8 * head;
#pragma unroll
    for (int i = 0; i < 4; i++)
        to[i < head ? i : 4 * (WORDS - 1) + i] = byte_of(words[i < head ? 0 : WORDS - 1], i);
}

/* `x` and `y` are where the pixels lie in the stored picture. */
INLINE void store_upright(global uchar *image, global const frame *out, global const scan *s,
                          uint *pixels, uint x, uint y)
{
    uint column = s->transposes ? y : x, row = s->transposes ? x : y;
    column = s->leftward ? out->width - 1 - column : column;
    row = s->upward ? out->height - 1 - row : row;
    global uchar *to = image + (ulong)row * out->stride + column * OUTPUT_CHANNELS;
    uint count = s->planes->width - x;
    int step = s->transposes ? out->stride : OUTPUT_CHANNELS;
    step = (s->transposes ? s->upward : s->leftward) ? -step : step;
    if (count >= 8 && step == OUTPUT_CHANNELS) {
        store_eight(to, pixels);
        return;
    }
#pragma unroll
    for (int i = 0; i < 8 * OUTPUT_CHANNELS; i++)
        if (i / OUTPUT_CHANNELS < count)
            to[i / OUTPUT_CHANNELS * step + i % OUTPUT_CHANNELS] =
                byte_of(pixels[i / OUTPUT_CHANNELS], i % OUTPUT_CHANNELS);
}

/* A work-group for each tile of the stored picture, and the scans along dimension 1. A work-item
 * has eight pixels of a row, and its neighbour those that come next in the output. */
kernel IN_GROUPS_OF(PAINTERS)
void paint(BATCH, global const scan *scans, global const uchar *samples)
{
    global const scan *s = scans + get_group_id(1);
    global const frame *out = OUTPUT_FRAME(get_group_id(1));
    global const plane *p = s->planes;
    if (out->status)
        return;
    uint own = get_local_id(0), tile = get_group_id(0),
         across = (p->width + TILE_WIDTH - 1) / TILE_WIDTH;
    uint x = tile % across * TILE_WIDTH +
             8 * (s->transposes ? own / TILE_HEIGHT : own % (TILE_WIDTH / 8));
    uint y =
        tile / across * TILE_HEIGHT + (s->transposes ? own % TILE_HEIGHT : own / (TILE_WIDTH / 8));
    if (x >= p->width || y >= p->height)
        return;

    uint2 luma = *(global const uint2 *)(samples + p->offset + (ulong)y * p->pitch + x);
    uint pixels[8];
    if (OUTPUT_CHANNELS == 3)
        upsample_eight(pixels, s, samples, x, y);
#pragma unroll
    for (int i = 0; i < 8; i++) {
        uint level = byte_of(i < 4 ? luma.x : luma.y, i % 4);
        pixels[i] = OUTPUT_CHANNELS == 3 ? to_rgb(level, pixels[i]) : level;
    }
    store_upright(output + out->offset, out, s, pixels, x, y);
}
