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
    if (quick && !FUSED_LOAD) {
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
        split_channels(load(in, x + i, y), false, channel);
        EACH_CHANNEL
            pack(words, 4 + i * CHANNELS + c, channel[c], U8);
    }
}

INLINE void store_row(image out, int x, int y, const uint *words, bool quick)
{
    global const frame *f = out.frame;
    if (y >= (int)(f->y + f->height))
        return;
    if (quick && !FUSED_STORE) {
        global uchar *at = out.data + (ulong)(y - f->y) * f->stride + x * CHANNELS;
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

typedef struct {
    uint upper[WORDS], lower[WORDS];
} row_pair;

INLINE void load_pair(row_pair *pair, image in, int x, int y, bool quick)
{
    load_row(pair->upper, in, x, y, quick);
    load_row(pair->lower, in, x, y + RUN, quick);
}

/* Moves the three rows of cells up, and makes the last from `pair`. */
INLINE void scroll(cells *rows, row_pair *pair)
{
#pragma unroll
    for (int i = 0; i < 2 * PITCH; i++)
        rows[i] = rows[i + PITCH];
#pragma unroll
    for (int i = 0; i < WORDS; i++) {
        cells *four = rows + 2 * PITCH + 4 * i;
        exchange_halves(&pair->upper[i], &pair->lower[i]);
        four[0] = pair->upper[i] << 8, four[1] = pair->upper[i];
        four[2] = pair->lower[i] << 8, four[3] = pair->lower[i];
    }
}

INLINE uint high_bytes(uint even, uint odd)
{
    return bitselect(even >> 8, odd, 0xff00ff00u);
}

/* Loads a row ahead, so that the wait for it overlaps with the filtering. */
INLINE void take_row(cells *rows, row_pair *ahead, image in, image out, int x, int top, int i,
                     bool quick)
{
    scroll(rows, ahead);
    if (i <= RUN)
        load_pair(ahead, in, x, top + i, quick);
    if (i < 2)
        return;
    uint upper[CHANNELS], lower[CHANNELS];
    EACH_CHANNEL {
        const cells *at = rows + PITCH + 4 + 4 * c;
        upper[c] = high_bytes(window(at), window(at + 1));
        lower[c] = high_bytes(window(at + 2), window(at + 3));
        exchange_halves(&upper[c], &lower[c]);
    }
    store_row(out, x, top + i - 2, upper, quick);
    store_row(out, x, top + i - 2 + RUN, lower, quick);
}

IN_GROUPS_OF(GROUP_SIZE)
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
    x += out.frame->x;
    y += out.frame->y;

    cells rows[3 * PITCH] = {0};
    row_pair ahead;
    if (out.frame->width == out.frame->full_width && out.frame->width % 4 == 0) {
        load_pair(&ahead, in, x, y - 1, true);
#pragma unroll
        for (int i = 0; i < RUN + 2; i++)
            take_row(rows, &ahead, in, out, x, y, i, true);
    } else {
        load_pair(&ahead, in, x, y - 1, false);
#pragma unroll 1
        for (int i = 0; i < RUN + 2; i++)
            take_row(rows, &ahead, in, out, x, y, i, false);
    }
}
