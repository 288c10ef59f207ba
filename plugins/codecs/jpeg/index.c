/* Describing a scan to the decoder's kernels. */
#include "index.h"

enum {
    /* A decoder falls in step within a few MCUs, however many bits those take. */
    PIECE_BLOCKS = 48,
    RUN_UP_BLOCKS = 96,
    SHORTEST_PIECE = 256,      /* bits */
    LONGEST_REPAIR = 16 << 20, /* bits, one after another, which takes a GPU some 0.3 seconds */
    FEWEST_ROUNDS = 8,
    LONGEST_STREAM = 256 << 20, /* bytes, so that a position fits in 32 bits */
    MOST_BLOCKS = 1 << 30,      /* in a batch */
};

/* Chroma may be halved either way, which leaves ffmpeg's odd factors in. */
static bool is_supported(const struct jpeg_decompress_struct *jpeg)
{
    const jpeg_component_info *planes = jpeg->comp_info;
    if (jpeg->src->bytes_in_buffer > LONGEST_STREAM)
        return false;
    if (jpeg->num_components == 1)
        return true;
    for (int c = 0; c < 3; c++)
        if (jpeg->cur_comp_info[c] != &planes[c])
            return false;
    return jpeg->max_h_samp_factor <= 2 && planes[0].h_samp_factor == jpeg->max_h_samp_factor &&
           jpeg->max_v_samp_factor <= 2 && planes[0].v_samp_factor == jpeg->max_v_samp_factor &&
           planes[1].h_samp_factor == planes[2].h_samp_factor &&
           planes[1].v_samp_factor == planes[2].v_samp_factor;
}

/* Returns where the next thing will lie. */
static uint32_t align_index(output *index)
{
    static const uint8_t zeros[16];
    output_add(index, zeros, -index->size % sizeof zeros);
    return (uint32_t)index->size;
}

/* Its offset in the index, or 0. */
static uint32_t add_table(scans *self, const JHUFF_TBL *table, bool is_ac)
{
    for (size_t i = 0; i < MIN(self->table_count, TABLES_RECALLED); i++) {
        const known_table *known = &self->tables[i];
        if (known->is_ac == is_ac && !memcmp(known->source.bits, table->bits, sizeof table->bits) &&
            !memcmp(known->source.huffval, table->huffval, sizeof table->huffval))
            return known->offset;
    }
    uint16_t entries[TABLE_ENTRIES];
    if (!lookup_build(table, is_ac, entries))
        return 0;
    uint32_t offset = align_index(&self->index);
    output_add(&self->index, entries, sizeof entries);
    self->tables[self->table_count++ % TABLES_RECALLED] = (known_table){*table, is_ac, offset};
    return offset;
}

static bool add_plane(scans *self, const struct jpeg_decompress_struct *jpeg, int number,
                      scan *scan)
{
    const jpeg_component_info *component = &jpeg->comp_info[number];
    plane *plane = &scan->planes[number];
    plane->across = (uint32_t)component->MCU_width;
    plane->down = (uint32_t)component->MCU_height;
    plane->side = (uint32_t)(component->MCU_sample_width / component->MCU_width);
    plane->width = component->downsampled_width;
    plane->height = component->downsampled_height;
    plane->pitch = roundup(scan->mcus_across * plane->across * plane->side, 8);
    plane->blocks_across = plane->pitch / plane->side;
    memcpy(plane->quantizer, component->quant_table->quantval, sizeof plane->quantizer);

    uint32_t rows = scan->mcus_down * plane->down;
    plane->offset = self->sample_bytes;
    self->sample_bytes += roundup((uint64_t)plane->pitch * rows * plane->side, 128);
    plane->first_group = scan->group_count;
    scan->group_count += howmany(plane->blocks_across * rows, BLOCKS_IN_GROUP);
    plane->first_slot = scan->slots;
    for (uint32_t i = 0; i < plane->across * plane->down; i++)
        scan->owners |= (uint32_t)number << 2 * scan->slots++;

    plane->tables[0] = add_table(self, jpeg->dc_huff_tbl_ptrs[component->dc_tbl_no], false);
    plane->tables[1] = add_table(self, jpeg->ac_huff_tbl_ptrs[component->ac_tbl_no], true);
    return plane->tables[0] && plane->tables[1];
}

/* As the first plane. */
static bool has_same_tables(const scan *scan, int number)
{
    return !memcmp(scan->planes[number].tables, scan->planes->tables, sizeof scan->planes->tables);
}

/* A reduced decode gives chroma larger blocks where it can, and then has less to double. libjpeg
 * blends unless blocks have become single samples, or the plane is very narrow. */
static void describe_upsampling(scan *scan)
{
    const plane *luma = &scan->planes[0], *chroma = &scan->planes[1];
    scan->halved_across = chroma->across * chroma->side < luma->across * luma->side;
    scan->halved_down = chroma->down * chroma->side < luma->down * luma->side;
    scan->blends = luma->side > 1 && (!scan->halved_across || chroma->width > 2);
}

static void size_pieces(const struct jpeg_decompress_struct *jpeg, scan *scan)
{
    uint64_t bits = 8 * (uint64_t)jpeg->src->bytes_in_buffer;
    uint64_t block_bits = MIN(bits / scan->block_count + 1, 2048); /* the file may go on and on */
    scan->piece_length = (uint32_t)MAX(PIECE_BLOCKS * block_bits, SHORTEST_PIECE);
    scan->run_up = scan->piece_length * RUN_UP_BLOCKS / PIECE_BLOCKS;
    uint64_t run_bits = howmany(bits / scan->piece_length + 1, REPAIRERS) * scan->piece_length;
    scan->most_rounds = (uint32_t)MAX(LONGEST_REPAIR / run_bits, FEWEST_ROUNDS);
}

/* False unless the markers are the restarts that are due, and then the picture's end. */
static bool add_stream(scans *self, const struct jpeg_decompress_struct *jpeg, scan *scan)
{
    span rest = {jpeg->src->next_input_byte, jpeg->src->bytes_in_buffer};
    uint8_t *start = self->streams + self->stream_bytes, *to = start;
    scan->stream = self->stream_bytes;
    scan->intervals = align_index(&self->index);
    interval next = {0};
    for (uint32_t i = 0; i < scan->interval_count; i++) {
        output_add(&self->index, &next, sizeof next);
        int due = i + 1 < scan->interval_count ? JPEG_RST0 + (int)(i % 8) : JPEG_EOI;
        if (unstuff(&rest, &to) != due)
            return false;
        uint32_t end = 8 * (uint32_t)(to - start);
        if (end == next.start)
            return false;
        next = (interval){end, next.first_piece + howmany(end - next.start, scan->piece_length)};
    }
    output_add(&self->index, &next, sizeof next);
    scan->piece_count = next.first_piece;
    memset(to, 0, SCAN_OVERHEAD);
    self->stream_bytes += roundup((size_t)(to - start), STREAM_SLACK) + STREAM_SLACK;
    return true;
}

bool scans_add(scans *self, size_t number, const struct jpeg_decompress_struct *jpeg,
               int orientation)
{
    uint32_t mcus = jpeg->MCUs_per_row * jpeg->MCU_rows_in_scan;
    uint32_t interval_mcus = jpeg->restart_interval ? jpeg->restart_interval : mcus;
    scan scan = {
        .interval_count = howmany(mcus, interval_mcus),
        .interval_blocks = interval_mcus * (uint32_t)jpeg->blocks_in_MCU,
        .first_piece = (uint32_t)self->pieces,
        .first_block = (uint32_t)self->blocks,
        .block_count = mcus * (uint32_t)jpeg->blocks_in_MCU,
        .mcus_across = jpeg->MCUs_per_row,
        .mcus_down = jpeg->MCU_rows_in_scan,
        .transposes = transposes(orientation),
        .leftward = runs_leftward(orientation),
        .upward = runs_upward(orientation),
    };
    if (!is_supported(jpeg) || self->blocks + scan.block_count > MOST_BLOCKS)
        return false;
    size_pieces(jpeg, &scan);
    if (!add_stream(self, jpeg, &scan))
        return false;
    for (int c = 0; c < jpeg->num_components; c++)
        if (!add_plane(self, jpeg, c, &scan))
            return false;
    describe_upsampling(&scan);
    scan.evident_slots = has_same_tables(&scan, 1) && has_same_tables(&scan, 2) ? 1 : scan.slots;
    if (self->index.failed)
        return false;

    memcpy(self->index.data + number * sizeof scan, &scan, sizeof scan);
    self->lacks_slots |= scan.evident_slots < scan.slots;
    self->pieces += scan.piece_count;
    self->blocks += scan.block_count;
    size_t tiles =
        (size_t)howmany(jpeg->output_width, TILE_WIDTH) * howmany(jpeg->output_height, TILE_HEIGHT);
    self->most_pieces = MAX(self->most_pieces, scan.piece_count);
    self->most_groups = MAX(self->most_groups, scan.group_count);
    self->most_tiles = MAX(self->most_tiles, tiles);
    return true;
}
