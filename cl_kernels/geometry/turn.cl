/* A quarter turn, CLOCKWISE or not: the output's rows are the input's columns.
 *
 * A work-group takes a tile. A CPU transposes blocks of 8 by 8 in its registers. A GPU passes the
 * tile through local memory, so that it both reads and writes words along rows. */

/* The input's row for a column of the output, and its column for a row. */
INLINE int source_row(image in, int x)
{
    return CLOCKWISE ? in.frame->full_height - 1 - x : x;
}

INLINE int source_column(image in, int y)
{
    return CLOCKWISE ? y : in.frame->full_width - 1 - y;
}

#if CPU

/* Each round swaps one bit of the row's number with one of the column's. */
INLINE void transpose(int8 *rows)
{
    int8 pairs[8], fours[8];
#pragma unroll
    for (int i = 0; i < 8; i += 2) {
        pairs[i] = PICK8(rows[i], rows[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[i + 1] = PICK8(rows[i], rows[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
        int from = i / 2 * 4 + i % 2;
        fours[2 * i] = PICK8(pairs[from], pairs[from + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        fours[2 * i + 1] = PICK8(pairs[from], pairs[from + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
        rows[i] = PICK8(fours[i], fours[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        rows[i + 4] = PICK8(fours[i], fours[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
    }
}

INLINE void turn_block(image in, image out, int x, int y, int bottom)
{
    int8 channels[4][8];
    for (int i = 0; i < 8; i++) {
        pixel p = load(in, source_column(in, CLOCKWISE ? y : y + 7), source_row(in, x + i));
#pragma unroll
        for (int c = 0; c < LOADED_CHANNELS; c++)
            channels[c][i] = as_int8(channel_of(&p, c, LOADED_CHANNELS));
    }
#pragma unroll
    for (int c = 0; c < LOADED_CHANNELS; c++)
        transpose(channels[c]);
    for (int i = 0; i < min(8, bottom - y); i++) {
        float8 row[4];
#pragma unroll
        for (int c = 0; c < LOADED_CHANNELS; c++)
            row[c] = as_float8(channels[c][CLOCKWISE ? i : 7 - i]);
        store(out, x, y + i, make_pixel(row, LOADED_CHANNELS, LOADED_SAMPLE));
    }
}

#define WIDEN(bytes, i) \
    as_int4(PICK(uchar16, bytes, (uchar16)0, \
                 (i, i + 1, i + 2, 16, i + 3, i + 4, i + 5, 16, i + 6, i + 7, i + 8, 16, i + 9, \
                  i + 10, i + 11, 16)))

/* Eight pixels of up to four bytes, one in each lane. */
INLINE int8 read_words(global const uchar *at)
{
    if (INPUT_SIZE == 3)
        return PICK8(WIDEN(AT(uchar16, at), 0), WIDEN(AT(uchar16, at + 8), 4), 0, 1, 2, 3, 4, 5, 6,
                     7);
    return INPUT_SIZE == 1   ? convert_int8(AT(uchar8, at))
           : INPUT_SIZE == 2 ? convert_int8(AT(ushort8, at))
                             : AT(int8, at);
}

INLINE void write_words(global uchar *at, int8 words)
{
    uchar16 low = as_uchar16(words.lo), high = as_uchar16(words.hi);
    if (INPUT_SIZE == 1) {
        AT(uchar8, at) = convert_uchar8(words);
    } else if (INPUT_SIZE == 2) {
        AT(ushort8, at) = convert_ushort8(words);
    } else if (INPUT_SIZE == 3) {
        AT(uchar16, at) =
            PICK(uchar16, low, high, (0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 16, 17, 18, 20));
        AT(uchar8, at + 16) = high.s5689acde;
    } else {
        AT(int8, at) = words;
    }
}

/* A whole block of such pixels takes one transposition for all its channels. */
INLINE void turn_words(image in, image out, int x, int y)
{
    global const uchar *from =
        in.data + byte_offset(in, source_column(in, CLOCKWISE ? y : y + 7), source_row(in, x));
    global uchar *to = out.data + byte_offset(out, x, y);
    long in_stride = in.frame->stride, out_stride = out.frame->stride;
    int8 rows[8];
#pragma unroll
    for (int i = 0; i < 8; i++)
        rows[i] = read_words(from + (CLOCKWISE ? -i : i) * in_stride);
    transpose(rows);
#pragma unroll
    for (int i = 0; i < 8; i++)
        write_words(to + i * out_stride, rows[CLOCKWISE ? i : 7 - i]);
}

kernel void turn(BATCH)
{
    image in = INPUT(0, get_global_id(1)), out = OUTPUT(get_global_id(1));
    tile t;
    if (!take_tile(out.frame, &t))
        return;
    for (int y = t.top; y < t.bottom; y += 8) {
        for (int x = t.left; x < t.right; x += 8) {
            if (PLAIN && INPUT_SIZE <= 4 && x + 8 <= t.right && y + 8 <= t.bottom)
                turn_words(in, out, x, y);
            else
                turn_block(in, out, x, y, t.bottom);
        }
    }
}

#elif PLAIN

/* The words that a row of the tile may touch, in the input and in the output. The first is odd,
 * which spreads a column over the banks of local memory. */
#define IN_WORDS (TILE_HEIGHT * INPUT_SIZE / 4 + 1)
#define OUT_WORDS (TILE_WIDTH * INPUT_SIZE / 4 + 1)

/* Where the input's pixels for a column of the tile begin. */
INLINE long column_start(image in, tile t, int column)
{
    return byte_offset(in, source_column(in, CLOCKWISE ? t.top : t.bottom - 1),
                       source_row(in, t.left + column));
}

INLINE void read_tile(local uint *words, image in, tile t)
{
    long length = in.frame->length;
    for (int i = get_local_id(0); i < IN_WORDS * (t.right - t.left); i += get_local_size(0)) {
        long at = (column_start(in, t, i / IN_WORDS) & ~3) + i % IN_WORDS * 4;
        if (at + 4 <= length)
            words[i] = *(global const uint *)(in.data + at);
        else
            for (int byte = 0; at + byte < length; byte++)
                ((local uchar *)(words + i))[byte] = in.data[at + byte];
    }
}

INLINE void write_tile(local const uchar *bytes, image in, image out, tile t)
{
    int size = (t.right - t.left) * INPUT_SIZE, height = t.bottom - t.top;
    uint skew = column_start(in, t, 0), step = CLOCKWISE ? -in.frame->stride : in.frame->stride;
    for (int i = get_local_id(0); i < OUT_WORDS * height; i += get_local_size(0)) {
        int row = i / OUT_WORDS, place = (CLOCKWISE ? row : height - 1 - row) * INPUT_SIZE;
        long start = byte_offset(out, t.left, t.top + row);
        int first = i % OUT_WORDS * 4 - (start & 3);
        bool whole = first >= 0 && first + 4 <= size;
        uint word = 0;
#pragma unroll
        for (int byte = 0; byte < 4; byte++) {
            uint at = first + byte, column = at / INPUT_SIZE;
            if (at >= size)
                continue;
            uint value =
                bytes[column * IN_WORDS * 4 + (skew + column * step) % 4 + place + at % INPUT_SIZE];
            word |= value << 8 * byte;
            if (!whole)
                out.data[start + at] = value;
        }
        if (whole)
            *(global uint *)(out.data + start + first) = word;
    }
}

kernel void turn(BATCH)
{
    local uint words[TILE_WIDTH * IN_WORDS];
    image in = INPUT(0, get_global_id(1)), out = OUTPUT(get_global_id(1));
    tile t;
    bool found = take_tile(out.frame, &t);
    if (found)
        read_tile(words, in, t);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (found)
        write_tile((local const uchar *)words, in, out, t);
}

#else

/* With later stages fused in. Neighbouring work-items take a patch 8 wide, for the cache's sake. */
kernel void turn(BATCH)
{
    image in = INPUT(0, get_global_id(1)), out = OUTPUT(get_global_id(1));
    tile t;
    if (!take_tile(out.frame, &t))
        return;
    for (int i = get_local_id(0); i < TILE_WIDTH * TILE_HEIGHT; i += get_local_size(0)) {
        int x = t.left + i / (8 * TILE_HEIGHT) * 8 + i % 8, y = t.top + i / 8 % TILE_HEIGHT;
        if (x < t.right && y < t.bottom)
            store(out, x, y, load(in, source_column(in, y), source_row(in, x)));
    }
}

#endif
