/* A run of pointwise stages on a GPU.
 *
 * Dimension 1 is the item. Rows have no padding, so an image is one line of pixels, of which each
 * work-item takes SPAN, moved as whole words. The output may be the input. */

#define IN_WORDS (SPAN * INPUT_SIZE / 4)
#define OUT_WORDS (SPAN * OUTPUT_SIZE / 4)

INLINE void load_words(uint *words, global const uchar *from, int count)
{
#pragma unroll
    for (int i = 0; i < count; i += count % 4 ? 1 : 4) {
        if (count % 4) {
            words[i] = ((global const uint *)from)[i];
        } else {
            uint4 four = ((global const uint4 *)from)[i / 4];
            words[i] = four.x, words[i + 1] = four.y, words[i + 2] = four.z, words[i + 3] = four.w;
        }
    }
}

INLINE void store_words(global uchar *to, const uint *words, int count)
{
#pragma unroll
    for (int i = 0; i < count; i += count % 4 ? 1 : 4) {
        global uint *at = (global uint *)to + i;
        if (count % 4)
            *at = words[i];
        else
            *(global uint4 *)at = vload4(0, words + i);
    }
}

kernel void pointwise(BATCH)
{
    global const frame *in = INPUT_FRAME(0, get_global_id(1));
    ulong pixels = (ulong)in->width * in->height, start = (ulong)get_global_id(0) * SPAN;
    global const uchar *from = input0 + in->offset + start * INPUT_SIZE;
    global uchar *to = output + OUTPUT_FRAME(get_global_id(1))->offset + start * OUTPUT_SIZE;

    if (start + SPAN > pixels) {
#pragma unroll 1
        for (int i = 0; start + i < pixels; i++) {
            pixel p = read_pixels(from, i, SPAN, INPUT0_CHANNELS, INPUT0_SAMPLE);
            locate(&p, in, start + i);
            pass_0(&p, tables);
            write_pixels(to, i, SPAN, &p, OUTPUT_CHANNELS, OUTPUT_SAMPLE);
        }
        return;
    }

    uint in_words[IN_WORDS], out_words[OUT_WORDS] = {0};
    load_words(in_words, from, IN_WORDS);
#pragma unroll
    for (int i = 0; i < SPAN; i++) {
        float channel[4];
#pragma unroll
        for (int c = 0; c < INPUT0_CHANNELS; c++)
            channel[c] = unpack(in_words, i * INPUT0_CHANNELS + c, INPUT0_SAMPLE);
        pixel p = make_pixel(channel, INPUT0_CHANNELS, INPUT0_SAMPLE);
        locate(&p, in, start + i);
        pass_0(&p, tables);
#pragma unroll
        for (int c = 0; c < OUTPUT_CHANNELS; c++)
            pack(out_words, i * OUTPUT_CHANNELS + c, channel_of(&p, c, OUTPUT_CHANNELS),
                 OUTPUT_SAMPLE);
    }
    store_words(to, out_words, OUT_WORDS);
}
