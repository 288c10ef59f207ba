/* A ranked filter of 3 by 3 on 8-bit samples on a GPU, in registers alone.
 *
 * Each work-item takes four pixels of 2 * RUN rows. A cell holds two samples, RUN rows apart, in
 * the high bytes of its halves. What the low bytes hold does not change the order of the high ones.
 */
#define RUN (TILE_WIDTH * TILE_HEIGHT / GROUP_SIZE / 8)
#define WORDS (CHANNELS + 2) /* of a row: the four pixels, and a word to either side */
#define BYTE(words, i) ((words)[(i) / 4] >> (i) % 4 * 8 & 255)

/* `quick` takes the words as they lie in memory. */
INLINE void load_row(uint *words, image in, int x, int y, bool quick)
{
    global const frame *f = in.frame;
    if (quick) {
        int row = clamp(y - (int)f->y, 0, (int)f->height - 1);
        global const uint *own =
            (global const uint *)(in.data + (ulong)row * f->stride) + x / 4 * CHANNELS;
#pragma unroll
        for (int i = 0; i < CHANNELS; i++)
            words[1 + i] = own[i];
        words[0] = x ? own[-1] : words[1] << (32 - 8 * CHANNELS);
        words[WORDS - 1] =
            x + 4 < (int)f->width ? own[CHANNELS] : words[CHANNELS] >> (32 - 8 * CHANNELS);
        return;
    }
#pragma unroll
    for (int i = 0; i < WORDS; i++)
        words[i] = 0;
#pragma unroll
    for (int i = -1; i <= 4; i++) {
        float channel[CHANNELS];
        load_channels(in, x + i, y, false, channel);
        EACH_CHANNEL
            pack(words, 4 + i * CHANNELS + c, channel[c], U8);
    }
}

INLINE void store_row(image out, int x, int y, const uint *words)
{
    global const frame *f = out.frame;
    if (y >= (int)(f->y + f->height))
        return;
    if (!FUSED_STORE && f->stride % 4 == 0 && x + 4 <= (int)(f->x + f->width)) {
        global uchar *at = out.data + (ulong)(y - f->y) * f->stride + (x - f->x) * CHANNELS;
        EACH_CHANNEL ((global uint *)at)
            [c] = words[c];
        return;
    }
    pixel four[4];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        float channel[CHANNELS];
        EACH_CHANNEL
            channel[c] = value_of(BYTE(words, i * CHANNELS + c));
        four[i] = make_pixel(channel, CHANNELS, U8);
    }
    store_four(out, x, y, four);
}

/* Exchanges the high half of one word with the low half of the other. */
INLINE void exchange_halves(uint *a, uint *b)
{
    uint lows = (*a & 0xffff) | *b << 16;
    *b = *a >> 16 | (*b & 0xffff0000);
    *a = lows;
}

INLINE void load_pairs(cells *row, image in, int x, int y, bool quick)
{
    uint upper[WORDS], lower[WORDS];
    load_row(upper, in, x, y, quick);
    load_row(lower, in, x, y + RUN, quick);
#pragma unroll
    for (int i = 0; i < WORDS; i++) {
        exchange_halves(&upper[i], &lower[i]);
        row[4 * i] = upper[i] << 8, row[4 * i + 1] = upper[i];
        row[4 * i + 2] = lower[i] << 8, row[4 * i + 3] = lower[i];
    }
}

INLINE void filter_pairs(image out, int x, int y, const cells *row)
{
    uint upper[CHANNELS], lower[CHANNELS];
    EACH_CHANNEL {
        const cells *at = row + 4 + 4 * c;
        upper[c] = (window(at) >> 8 & 0x00ff00ff) | (window(at + 1) & 0xff00ff00);
        lower[c] = (window(at + 2) >> 8 & 0x00ff00ff) | (window(at + 3) & 0xff00ff00);
        exchange_halves(&upper[c], &lower[c]);
    }
    store_row(out, x, y, upper);
    store_row(out, x, y + RUN, lower);
}

INLINE void filter_run(image in, image out, int x, int y, bool quick)
{
    cells rows[(RUN + 2) * PITCH];
#pragma unroll
    for (int i = 0; i < RUN + 2; i++) {
        load_pairs(rows + i * PITCH, in, x, y - 1 + i, quick);
        if (i >= 2)
            filter_pairs(out, x, y + i - 2, rows + (i - 1) * PITCH);
    }
}

kernel void filter(BATCH)
{
    image in = INPUT(0, get_global_id(1)), out = OUTPUT(get_global_id(1));
    int x, y;
    if (!find_tile(out.frame, TILE_WIDTH, TILE_HEIGHT, &x, &y))
        return;
    x += get_local_id(0) % (TILE_WIDTH / 4) * 4;
    y += get_local_id(0) / (TILE_WIDTH / 4) * 2 * RUN;
    if (x >= (int)out.frame->width || y >= (int)out.frame->height)
        return;
    bool whole_words = out.frame->width == out.frame->full_width && out.frame->width % 4 == 0;
    if (!FUSED_LOAD && whole_words)
        filter_run(in, out, x, out.frame->y + y, true);
    else
        filter_run(in, out, out.frame->x + x, out.frame->y + y, false);
}
