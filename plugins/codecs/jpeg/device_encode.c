/* Encoding a batch on a device. libjpeg writes each header, and the kernels the rest. */
#include <stdlib.h>

#include "device.h"

#include "layout.cl"

enum {
    USUAL_WORDS = 8,       /* for a block: more than nearly any photo needs; noise needs up to 52 */
    MOST_BLOCKS = 1 << 25, /* in a batch, so that its words can be counted in 32 bits */
    MOST_WORDS = 1 << 29,  /* and a stream's bytes */
};

static const uint8_t end_marker[] = {0xff, JPEG_EOI};

/* Each array has an element for each item. */
typedef struct batch {
    weir_work *work;
    size_t count, next;
    picture *pictures;
    output *headers;
    uint32_t *sizes; /* and one before them: see join_slices */
    uint64_t *starts;
    pool_head head;
    size_t slices, blocks, most_slices;
    weir_arg sent_pictures, pool, sent_slices;
} batch;

static void list_codes(const JHUFF_TBL *table, uint32_t *by_symbol)
{
    code codes[256];
    for (size_t i = huffman_codes(table, codes); i-- > 0;)
        by_symbol[table->huffval[i]] = codes[i].bits << LENGTH_BITS | codes[i].length;
}

static bool visit(void *user, const struct jpeg_compress_struct *jpeg)
{
    batch *self = user;
    size_t mcus = (size_t)jpeg->MCUs_per_row * jpeg->MCU_rows_in_scan;
    uint32_t slots = (uint32_t)jpeg->blocks_in_MCU, slice_mcus = CODERS / slots - 1;
    if (self->blocks + mcus * slots > MOST_BLOCKS)
        return false;
    const uint8_t *background = weir_work_encoding(self->work, self->next)->background;
    picture *added = &self->pictures[self->next];
    *added = (picture){
        .first_slice = (uint32_t)self->slices,
        .slice_count = (uint32_t)howmany(mcus, slice_mcus),
        .slice_mcus = slice_mcus,
        .mcus_across = jpeg->MCUs_per_row,
        .mcu_count = (uint32_t)mcus,
        .planes = (uint32_t)jpeg->num_components,
        .wide = jpeg->max_h_samp_factor == 2,
        .tall = jpeg->max_v_samp_factor == 2,
        .slots = slots,
        .background = {background[0], background[1], background[2]},
    };
    for (int t = 0; t < 2; t++) {
        /* The transform leaves its results eight times too large. */
        for (int i = 0; i < DCTSIZE2; i++)
            added->reciprocals[t][i] = (1 << 29) / jpeg->quant_tbl_ptrs[t]->quantval[i] + 1;
        if (!self->blocks) { /* every file has the standard tables */
            list_codes(jpeg->ac_huff_tbl_ptrs[t], self->head.codes[t]);
            list_codes(jpeg->dc_huff_tbl_ptrs[t], self->head.codes[t] + DC_CODES);
        }
    }
    self->blocks += mcus * slots;
    self->slices += added->slice_count;
    self->most_slices = MAX(self->most_slices, added->slice_count);
    return true;
}

/* Codes into a pool of that many words, and reads the sizes. */
static weir_status code_into(batch *self, size_t words)
{
    weir_work *work = self->work;
    size_t size_bytes = (1 + self->count) * sizeof *self->sizes;
    self->head.room = (uint32_t)words;
    self->pool = WEIR_MEMORY_ARG(weir_work_scratch(work, words * sizeof(uint32_t)));
    weir_arg head = WEIR_MEMORY_ARG(weir_work_upload(work, &self->head, sizeof self->head));
    weir_memory *sizes = weir_work_scratch(work, size_bytes);
    weir_grid by_slice = grid_of(self->most_slices, self->count, CODERS);
    weir_grid by_picture = grid_of(1, self->count, JOINERS);
    weir_work_launch(work, "code_slices", &by_slice,
                     WEIR_ARGS(self->sent_pictures, head, self->pool, self->sent_slices));
    weir_work_launch(work, "join_slices", &by_picture,
                     WEIR_ARGS(self->sent_pictures, head, self->pool, self->sent_slices,
                               WEIR_MEMORY_ARG(sizes)));
    return weir_work_read(work, sizes, 0, self->sizes, size_bytes);
}

/* The streams come back with gaps for what goes around them, and stay where they land. */
static weir_status fetch(batch *self)
{
    weir_work *work = self->work;
    const uint32_t *sizes = self->sizes + 1;
    size_t bytes = 0;
    for (size_t i = 0; i < self->count; i++) {
        self->starts[i] = bytes + self->headers[i].size;
        bytes = self->starts[i] + sizes[i] + sizeof end_marker;
    }
    weir_memory *starts = weir_work_upload(work, self->starts, self->count * sizeof *self->starts);
    weir_memory *written = weir_work_scratch(work, bytes);
    weir_grid grid = grid_of(howmany(self->most_slices, STUFFERS), self->count, STUFFERS);
    weir_work_launch(work, "stuff", &grid,
                     WEIR_ARGS(self->sent_pictures, self->pool, self->sent_slices,
                               WEIR_MEMORY_ARG(starts), WEIR_MEMORY_ARG(written)));
    uint8_t *files = weir_work_pinned(work, bytes);
    weir_status status = weir_work_read(work, written, 0, files, bytes);
    for (size_t i = 0; i < self->count && status == WEIR_OK; i++) {
        const output *header = &self->headers[i];
        if (!self->pictures[i].slice_count)
            continue;
        uint8_t *file = memcpy(files + self->starts[i] - header->size, header->data, header->size);
        uint8_t *end = mempcpy(files + self->starts[i] + sizes[i], end_marker, sizeof end_marker);
        weir_work_deliver(work, i, file, (size_t)(end - file));
    }
    return status;
}

static weir_status encode_all(batch *self)
{
    weir_work *work = self->work;
    for (size_t i = 0; i < self->count; i++) {
        self->next = i;
        if (!jpeg_write_header(weir_work_input(work, i, 0), weir_work_encoding(work, i),
                               &self->headers[i], visit, self))
            weir_work_decline(work, i);
    }
    if (!self->blocks)
        return WEIR_DROPPED;
    self->sent_pictures = WEIR_MEMORY_ARG(
        weir_work_upload(work, self->pictures, self->count * sizeof *self->pictures));
    self->sent_slices = WEIR_MEMORY_ARG(weir_work_scratch(work, self->slices * sizeof(slice)));
    weir_status status = code_into(self, self->blocks * USUAL_WORDS + 2 * self->slices);
    if (status == WEIR_OK && self->sizes[0] > MOST_WORDS)
        return WEIR_DROPPED;
    if (status == WEIR_OK && self->sizes[0] > self->head.room)
        status = code_into(self, self->sizes[0]);
    return status == WEIR_OK ? fetch(self) : status;
}

weir_status jpeg_device_encode(weir_work *work)
{
    size_t count = weir_work_count(work);
    if (!suits_kernels(work))
        return WEIR_DROPPED;
    batch self = {
        .work = work,
        .count = count,
        .pictures = calloc(count, sizeof *self.pictures),
        .headers = calloc(count, sizeof *self.headers),
        .sizes = calloc(1 + count, sizeof *self.sizes),
        .starts = calloc(count, sizeof *self.starts),
    };
    weir_status status = self.pictures && self.headers && self.sizes && self.starts
                             ? encode_all(&self)
                             : weir_no_memory(weir_work_error(work));
    for (size_t i = 0; i < count && self.headers; i++)
        free(self.headers[i].data);
    free(self.pictures);
    free(self.headers);
    free(self.sizes);
    free(self.starts);
    return status;
}
