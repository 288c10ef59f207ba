/* From pixels to the samples of blocks, with libjpeg's colour conversion, subsampling and edges.
 *
 * A pixel here has 8 bits for each of red, green and blue, from its low byte up. */

/* Float becomes 8 bits, or 16 if it is still to be blended with the background. */
#define IS_DEEP (INPUT0_SAMPLE == U16 || (INPUT0_SAMPLE == F32 && HAS_ALPHA(INPUT0_CHANNELS)))
#define WHITE (IS_DEEP ? 65535U : 255U)

/* A float goes to the nearest level, with no rounding before that. */
INLINE uint read_level(global const uchar *row, uint index)
{
    if (INPUT0_SAMPLE != F32)
        return INPUT0_SAMPLE == U8 ? row[index] : ((global const ushort *)row)[index];
    uint bits = ((global const uint *)row)[index];
    if (bits < as_uint(0x1p-17f) || bits > as_uint(INFINITY))
        return 0;
    if (bits >= as_uint(1.0f))
        return WHITE;
    return (((ulong)WHITE * (bits % 0x800000 | 0x800000) >> (149 - (bits >> 23))) + 1) / 2;
}

/* As the host's row_as() makes it. */
INLINE uint read_pixel(global const uchar *row, uint x, global const picture *p)
{
    uint first = x * INPUT0_CHANNELS, result = 0;
    ulong cover = HAS_ALPHA(INPUT0_CHANNELS) ? read_level(row, first + INPUT0_CHANNELS - 1) : WHITE;
    ulong behind = (WHITE - cover) * (WHITE / 255), divisor = (ulong)WHITE * WHITE / 255;
#pragma unroll
    for (int c = 0; c < 3; c++) {
        uint level = read_level(row, first + (INPUT0_CHANNELS < 3 ? 0 : c));
        if (HAS_ALPHA(INPUT0_CHANNELS))
            level = (level * cover + behind * p->background[c] + divisor / 2) / divisor;
        else if (IS_DEEP)
            level = (level + 128) / 257;
        result |= level << 8 * c;
    }
    return result;
}

/* From 8-bit RGB, by whole words whatever the address. */
INLINE void read_packed(global const uchar *at, uint *pixels)
{
    uint words[7], lead = (size_t)at % 4;
    if ((size_t)at % 8 == 0) {
#pragma unroll
        for (int i = 0; i < 3; i++) {
            uint2 pair = ((global const uint2 *)at)[i];
            words[2 * i] = pair.x;
            words[2 * i + 1] = pair.y;
        }
    } else {
#pragma unroll
        for (int i = 0; i < 7; i++)
            words[i] = ((global const uint *)(at - lead))[i < 6 || lead ? i : 5];
#pragma unroll
        for (int i = 0; i < 6; i++)
            words[i] = ((ulong)words[i + 1] << 32 | words[i]) >> 8 * lead;
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
        pixels[i] = ((ulong)words[min(3 * i / 4 + 1, 5)] << 32 | words[3 * i / 4]) >> 3 * i % 4 * 8;
}

/* Repeats the last column. */
INLINE void read_eight(global const uchar *image, global const frame *in, global const picture *p,
                       uint x, uint y, uint *pixels)
{
    global const uchar *row = image + (ulong)y * in->stride;
    /* The word that holds an image's last byte may hold others that were never written. */
    if (INPUT0_CHANNELS == 3 && INPUT0_SAMPLE == U8 && x + 8 + (in->stride % 4 != 0) <= in->width) {
        read_packed(row + 3 * x, pixels);
        return;
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
        pixels[i] = read_pixel(row, min(x + i, in->width - 1), p);
}

/* Gives the luma as eight bytes, and adds to `chroma`: blue in the low halves, and red in the high.
 * The weights have 16 bits of fraction, so each level is the third byte of its sum. */
INLINE uint2 convert_eight(const uint *pixels, uint *chroma)
{
    uint luma[2] = {0, 0};
#pragma unroll
    for (int i = 0; i < 8; i++) {
        uint r = byte_of(pixels[i], 0), g = byte_of(pixels[i], 1), b = byte_of(pixels[i], 2);
        uint blue = 0x807fff + 32768 * b - 11059 * r - 21709 * g;
        uint red = 0x807fff + 32768 * r - 27439 * g - 5329 * b;
        luma[i / 4] = splice(luma[i / 4], i % 4, 0x8000 + 19595 * r + 38470 * g + 7471 * b, 2, 1);
        chroma[i] += splice(red, 0, blue, 2, 2);
    }
    return (uint2)(luma[0], luma[1]);
}

/* Four samples each of blue and red, from sums that are `shift` bits too large. */
INLINE uint2 part_chroma(const uint *sums, uint shift)
{
    uint blues = 0, reds = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        blues = splice(blues, i, sums[i] >> shift, 0, 1);
        reds = splice(reds, i, sums[i] >> shift, 2, 1);
    }
    return (uint2)(blues, reds);
}

/* Ties go down and up by turns where columns are averaged. `to` is a row of the blue block. */
INLINE void store_chroma(local uint2 *to, uint *sums, global const picture *p, uint column)
{
    uint tall = p->tall;
    if (p->wide) {
#pragma unroll
        for (int i = 0; i < 4; i++)
            sums[i] = sums[2 * i] + sums[2 * i + 1] + (tall + i % 2) * BOTH;
        uint2 parted = part_chroma(sums, 1 + tall);
        ((local uint *)to)[column] = parted.x;
        ((local uint *)to)[2 + column] = parted.y;
        return;
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
        sums[i] += tall * BOTH;
    uint2 left = part_chroma(sums, tall), right = part_chroma(sums + 4, tall);
    to[0] = (uint2)(left.x, right.x);
    to[1] = (uint2)(left.y, right.y);
}

/* Fills in what one row of chroma covers of one column of an MCU's blocks. Row `r` of the MCU's
 * block `b` is at `samples[r * CODERS + b]`. Below the picture each plane repeats its last row. */
INLINE void gather(local uint2 *samples, global const uchar *image, global const frame *in,
                   global const picture *p, uint mcu, uint column, uint row)
{
    uint wide = p->wide, tall = p->tall, last = in->height - 1;
    uint x = 8 * ((mcu % p->mcus_across << wide) + column);
    uint y = (8 * (mcu / p->mcus_across) + row) << tall, top = min(y, last & ~tall);
    uint chroma[8] = {0, 0, 0, 0, 0, 0, 0, 0}, pixels[8], line = row << tall;
    local uint2 *luma = samples + line % 8 * CODERS + (line / 8 << wide) + column;
    read_eight(image, in, p, x, top, pixels);
    luma[0] = convert_eight(pixels, chroma);
    if (tall) {
        read_eight(image, in, p, x, min(top + 1, last), pixels);
        luma[CODERS] = convert_eight(pixels, chroma);
        if (y > last)
            luma[0] = luma[CODERS];
    }
    if (INPUT0_CHANNELS > 1 && p->planes > 1)
        store_chroma(samples + row * CODERS + p->slots - 2, chroma, p, column);
}
