/* A faster Huffman decoder, in the place of libjpeg's or for the transforms of avx512/.
 *
 * It takes only sound streams. At anything odd it gives up, and the caller starts again with
 * libjpeg's own, which so gives every verdict. */
#include <endian.h>

#include "symbols.h"

#ifdef HAVE_JPEGINT_H
#include <jpegint.h>
#define CAN_TAKE_OVER 1
#else
#define CAN_TAKE_OVER 0
#endif

/* In bytes. */
enum {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    SHORTEST_STREAM = 0,
#else
    SHORTEST_STREAM = 8 << 10, /* that repays building the tables */
#endif
    LONGEST_BLOCK = 256, /* 64 symbols of 31 bits */
    MOST_LEFT_OVER = 32, /* after the last block of an interval */
    READ_AHEAD = 16,
    LONGEST_MCU = D_MAX_BLOCKS_IN_MCU * LONGEST_BLOCK + READ_AHEAD,
    CHUNK = 3 * LONGEST_MCU, /* of the file, of which at most half is stuffing */
};

typedef struct reader {
    const uint8_t *next;
    uint64_t bits; /* the top `count` come before `next` */
    uint32_t count;
} reader;

typedef struct tables {
    pair pairs[1 << PAIR_BITS];
    uint16_t dc[TABLE_ENTRIES], ac[TABLE_ENTRIES];
} tables;

typedef struct entropy_decoder {
    const tables *of_plane[MAX_COMPS_IN_SCAN];
    int predictions[MAX_COMPS_IN_SCAN];
    reader in;
    uint32_t mcus_left, left_in_interval, restarts;
    JCOEF unwanted[UINT8_MAX + 1]; /* for any places */

    /* The interval without its stuffing, up to `end`: all the rest, or else more than an MCU. */
    uint8_t *end;
    bool has_all;
    uint8_t window[LONGEST_MCU + CHUNK + LONGEST_BLOCK + READ_AHEAD];
} entropy_decoder;

/* To 56 bits or more, without a branch. */
static inline void refill(reader *in)
{
    uint64_t word;
    memcpy(&word, in->next, sizeof word);
    in->bits |= be64toh(word) >> in->count;
    in->next += (63 - in->count) / 8;
    in->count |= 56;
}

static inline void skip(reader *in, uint32_t length)
{
    in->bits <<= length;
    in->count -= length;
}

static inline symbol take_symbol(reader *in, const uint16_t *table)
{
    symbol found = symbol_at(table, in->bits);
    skip(in, found.length);
    return found;
}

/* Negative once it has read past the end. */
static inline ptrdiff_t bits_left(const reader *in, const uint8_t *end)
{
    return 8 * (end - in->next) + in->count;
}

/* A look-up comes before its refill, so that neither waits for the other. No symbol is so long as
 * to leave too few bits for it. */
static inline bool take_ac(reader *in, const tables *tables, JCOEF *block, const uint8_t *places)
{
    for (size_t k = 1; k < DCTSIZE2;) {
        const pair *next = &tables->pairs[in->bits >> (64 - PAIR_BITS)];
        refill(in);
        if (k + next->places[1] < DCTSIZE2 - 1) { /* after the last, a symbol is the next block's */
            block[places[k + next->places[0]]] = next->values[0];
            block[places[k + next->places[1]]] = next->values[1];
            k += next->advance;
            skip(in, next->length);
            continue;
        }
        symbol single = take_symbol(in, tables->ac);
        k += single.advance;
        if (k > DCTSIZE2)
            return single.advance == END_OF_BLOCK;
        block[places[k - 1]] = (JCOEF)single.value;
    }
    return true;
}

static void begin_interval(entropy_decoder *self, uint32_t mcus)
{
    memset(self->predictions, 0, sizeof self->predictions);
    self->left_in_interval = mcus ? MIN(mcus, self->mcus_left) : self->mcus_left;
    self->mcus_left -= self->left_in_interval;
    self->in = (reader){.next = self->end = self->window};
    self->has_all = false;
}

/* False at any marker but the one that is due. That of the picture's end is left for libjpeg. */
static bool slide_window(entropy_decoder *self, struct jpeg_source_mgr *source)
{
    size_t kept = (size_t)(self->end - self->in.next);
    self->in.next = memmove(self->window, self->in.next, kept);
    self->end = self->window + kept;
    span rest = {source->next_input_byte, MIN(source->bytes_in_buffer, (size_t)CHUNK)};
    int marker = unstuff(&rest, &self->end);
    const uint8_t *next = rest.data - (marker == JPEG_EOI ? 2 : 0);
    source->bytes_in_buffer -= (size_t)(next - source->next_input_byte);
    source->next_input_byte = next;
    if (marker == NO_MARKER)
        return self->end - self->in.next >= LONGEST_MCU;
    self->has_all = true;
    memset(self->end, 0, LONGEST_BLOCK + READ_AHEAD);
    return marker == (self->mcus_left ? JPEG_RST0 + (int)(self->restarts++ % 8) : JPEG_EOI);
}

/* The blocks come zeroed, or as NULL in rows that are skipped. */
static bool take_mcu(entropy_decoder *self, j_decompress_ptr jpeg, JBLOCKROW *blocks,
                     const uint8_t *places)
{
    if (!self->left_in_interval)
        begin_interval(self, jpeg->restart_interval);
    if (!self->has_all && self->end - self->in.next < LONGEST_MCU && !slide_window(self, jpeg->src))
        return false;
    reader in = self->in;
    for (int b = 0; b < jpeg->blocks_in_MCU; b++) {
        int plane = jpeg->MCU_membership[b];
        JCOEF *block = blocks ? *blocks[b] : self->unwanted;
        refill(&in);
        symbol difference = take_symbol(&in, self->of_plane[plane]->dc);
        int dc = self->predictions[plane] += difference.value;
        block[0] = (JCOEF)dc;
        if (difference.advance == NO_SUCH_CODE || dc != (JCOEF)dc ||
            !take_ac(&in, self->of_plane[plane], block, places) || bits_left(&in, self->end) < 0)
            return false;
    }
    self->in = in;
    return --self->left_in_interval ||
           (self->has_all && bits_left(&in, self->end) / 8 <= MOST_LEFT_OVER);
}

void entropy_give_up(j_decompress_ptr jpeg)
{
    longjmp(((trap *)jpeg->err)->escape, ENTROPY_GAVE_UP);
}

void entropy_read(j_decompress_ptr jpeg, JBLOCKROW *blocks, const uint8_t places[DCTSIZE2])
{
    if (!take_mcu(jpeg->client_data, jpeg, blocks, places))
        entropy_give_up(jpeg);
}

static boolean decode_mcu(j_decompress_ptr jpeg, JBLOCKROW *blocks)
{
    entropy_read(jpeg, blocks, zigzag);
    return TRUE;
}

/* It lasts as long as the picture. */
static void *allocate(j_decompress_ptr jpeg, size_t bytes)
{
    return jpeg->mem->alloc_large((j_common_ptr)jpeg, JPOOL_IMAGE, bytes);
}

static const tables *tables_for(const entropy_decoder *self, j_decompress_ptr jpeg, int plane)
{
    const jpeg_component_info *own = jpeg->cur_comp_info[plane];
    for (int earlier = 0; earlier < plane; earlier++)
        if (jpeg->cur_comp_info[earlier]->dc_tbl_no == own->dc_tbl_no &&
            jpeg->cur_comp_info[earlier]->ac_tbl_no == own->ac_tbl_no)
            return self->of_plane[earlier];
    tables *made = allocate(jpeg, sizeof *made);
    if (!lookup_build(jpeg->dc_huff_tbl_ptrs[own->dc_tbl_no], false, made->dc) ||
        !lookup_build(jpeg->ac_huff_tbl_ptrs[own->ac_tbl_no], true, made->ac))
        return NULL;
    pairs_build(made->ac, made->pairs);
    return made;
}

bool entropy_take_over(j_decompress_ptr jpeg)
{
    if (!CAN_TAKE_OVER || jpeg->src->bytes_in_buffer < SHORTEST_STREAM)
        return false;
    entropy_decoder *self = allocate(jpeg, sizeof *self);
    *self = (entropy_decoder){.mcus_left = jpeg->MCUs_per_row * jpeg->MCU_rows_in_scan};
    for (int plane = 0; plane < jpeg->comps_in_scan; plane++)
        if (!(self->of_plane[plane] = tables_for(self, jpeg, plane)))
            return false;
    jpeg->client_data = self;
#if CAN_TAKE_OVER
    jpeg->entropy->decode_mcu = decode_mcu;
#endif
    return true;
}

void entropy_finish(j_decompress_ptr jpeg)
{
    const entropy_decoder *self = jpeg->client_data;
    while (self->left_in_interval || self->mcus_left)
        decode_mcu(jpeg, NULL);
}
