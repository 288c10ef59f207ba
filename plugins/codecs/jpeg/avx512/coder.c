/* From quantized blocks to the bytes of a scan. */
#include <endian.h>

#include "coder.h"

enum {
    DC_SYMBOLS = SYMBOLS / 2, /* where they begin */
    LENGTH_BITS = 5,          /* below a code */
    STEP = 16,                /* tokens */
    LONGEST_RUN = 15,
};

#define ITSELF(i) (i)
static const bytes in_order = {TIMES_64(ITSELF)};

static void list_codes(const JHUFF_TBL *table, uint32_t *by_symbol)
{
    code codes[256];
    for (size_t i = huffman_codes(table, codes); i-- > 0;) {
        uint32_t symbol = table->huffval[i], size = symbol % 16;
        by_symbol[symbol] = codes[i].bits << size << LENGTH_BITS | (codes[i].length + size);
    }
}

void coder_open(coder *self, const struct jpeg_compress_struct *jpeg, output *file)
{
    *self = (coder){.file = file};
    for (size_t k = 0; k < DCTSIZE2; k++)
        self->low_bytes[k] = (uint8_t)(2 * zigzag[k]);
    self->high_bytes = self->low_bytes + 1;
    for (size_t t = 0; t < 2; t++) {
        list_codes(jpeg->ac_huff_tbl_ptrs[t], self->codes + t * SYMBOLS);
        list_codes(jpeg->dc_huff_tbl_ptrs[t], self->codes + t * SYMBOLS + DC_SYMBOLS);
    }
}

/* The places that have a symbol. A zero straight after the last value has the symbol for the end of
 * the block, and one after LONGEST_RUN others the symbol for a long run. */
INLINE uint64_t find_symbols(uint64_t values)
{
    uint64_t end = UINT64_C(2) << (63 - _lzcnt_u64(values | 1)), symbols = values | 1 | end;
    for (;;) {
        uint64_t runs = ~symbols & (end - 1);
        UNROLLED
        for (int length = 1; length <= LONGEST_RUN; length *= 2)
            runs &= runs << length;
        if (!runs)
            return symbols;
        symbols |= _blsi_u64(runs);
    }
}

INLINE void append(uint8_t *to, uint64_t chosen, bytes from)
{
    _mm512_storeu_si512(to, _mm512_mask_compress_epi8((__m512i)from, chosen, (__m512i)from));
}

void coder_add(coder *self, const block *block, uint32_t plane)
{
    bytes lows = {0}, highs = {0};
    int difference = 0;
    if (block) {
        const bytes *halves = (const bytes *)block->halves;
        lows = pick_from_two(halves[0], halves[1], self->low_bytes);
        highs = pick_from_two(halves[0], halves[1], self->high_bytes);
        difference = block->halves[0][0] - self->predictions[plane];
        self->predictions[plane] += difference;
    }
    __m512i either = (__m512i)(lows | highs);
    uint64_t symbols = find_symbols(_mm512_test_epi8_mask(either, either));
    size_t at = self->count;
    append(self->lows + at, symbols, lows);
    append(self->highs + at, symbols, highs);
    append(self->places + at + 1, symbols, in_order + (uint8_t)(plane ? DCTSIZE2 : 0));
    self->lows[at] = (uint8_t)difference;
    self->highs[at] = (uint8_t)((unsigned)difference >> 8);
    self->count = at + (size_t)_mm_popcnt_u64(symbols);
}

INLINE ints widen(const uint8_t *from)
{
    return (ints)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)from));
}

/* Gives STEP tokens from `at` as pairs, of at most 52 bits each. */
INLINE void code_tokens(const coder *self, size_t at, longs *bits, longs *lengths)
{
    ints values = (ints)((uints)widen(self->highs + at) << 24) >> 16 | widen(self->lows + at);
    ints sizes = 32 - (ints)_mm512_lzcnt_epi32(_mm512_abs_epi32((__m512i)values));
    ints tails = (values + (values >> 31)) & ((1 << sizes) - 1);

    ints places = widen(self->places + at + 1), is_dc = (places & (DCTSIZE2 - 1)) == 0;
    ints runs = (places - widen(self->places + at) - 1) * 16;
    ints tables = (places & DCTSIZE2) * (SYMBOLS / DCTSIZE2);
    ints symbols = tables | (is_dc & DC_SYMBOLS) | (~is_dc & runs) | sizes;
    __mmask16 present = (__mmask16)first(self->count - at);
    uints codes = (uints)_mm512_mask_i32gather_epi32(_mm512_setzero_si512(), present,
                                                     (__m512i)symbols, self->codes, sizeof(int));

    longs each =
        (longs)_mm512_maskz_or_epi32(present, (__m512i)(codes >> LENGTH_BITS), (__m512i)tails);
    longs widths = (longs)(codes & ((1 << LENGTH_BITS) - 1));
    *bits = (each & UINT32_MAX) << (widths >> 32) | each >> 32;
    *lengths = (widths & UINT32_MAX) + (widths >> 32);
}

/* A zero follows each byte that would begin a marker. */
static void add_stuffed(output *file, const uint8_t *from, size_t size)
{
    if (!output_reserve(file, 2 * size + 1))
        return;
    uint8_t *to = file->data + file->size;
    for (uint8_t *after; (after = memccpy(to, from, 0xff, size));) {
        size -= (size_t)(after - to);
        from += after - to;
        *after = 0;
        to = after + 1;
    }
    file->size = (size_t)(to - file->data) + size;
}

void coder_flush(coder *self)
{
    longs bits[MOST_TOKENS / STEP], lengths[MOST_TOKENS / STEP];
    for (size_t i = 0; i < howmany(self->count, STEP); i++)
        code_tokens(self, i * STEP, &bits[i], &lengths[i]);

    uint8_t packed[MOST_TOKENS * sizeof(uint32_t)], *to = packed;
    uint64_t held = self->bits, pending = self->pending;
    for (size_t i = 0; i < howmany(self->count, STEP); i++) {
        UNROLLED
        for (size_t pair = 0; pair < STEP / 2; pair++) {
            held = held << lengths[i][pair] | bits[i][pair];
            pending += lengths[i][pair];
            uint64_t word = htobe64(held << -pending % 64);
            memcpy(to, &word, sizeof word);
            to += pending / 8;
            pending %= 8;
        }
    }
    self->bits = held;
    self->pending = (uint32_t)pending;
    self->count = 0;
    add_stuffed(self->file, packed, (size_t)(to - packed));
}

void coder_finish(coder *self)
{
    uint8_t padded = (uint8_t)(self->bits << (8 - self->pending) | 0xff >> self->pending);
    add_stuffed(self->file, &padded, self->pending > 0);
    output_add_big_endian(self->file, 0xff00 | JPEG_EOI, 2);
}
