/* What the host tells the device's JPEG decoder. The kernels trust it, so it is checked here. */
#include "../../plugins/codecs/jpeg/index.h"
#include "fuzz.h"

static bool visit(void *user, const struct jpeg_decompress_struct *jpeg, int orientation)
{
    return scans_add(user, 0, jpeg, orientation);
}

static void check_table(const scans *self, uint32_t offset)
{
    EXPECT(offset + TABLE_ENTRIES * sizeof(uint16_t) <= self->index.size);
    const uint16_t *entries = (const uint16_t *)(self->index.data + offset);
    for (size_t i = 0; i < TABLE_ENTRIES; i++) {
        if (entries[i] % (1 << SIZE_SHIFT))
            continue;
        size_t start = (1 << ROOT_BITS) + 2 * (size_t)(entries[i] >> PAIR_SHIFT);
        size_t width = entries[i] % (1 << PAIR_SHIFT) >> MORE_BITS_SHIFT;
        EXPECT(i < 1 << ROOT_BITS && start + (1U << width) <= TABLE_ENTRIES);
    }
}

static void check_scan(const scans *self, uint32_t channels)
{
    const scan *own = (const scan *)self->index.data;
    EXPECT(own->intervals + (own->interval_count + 1) * sizeof(interval) <= self->index.size);
    const interval *intervals = (const interval *)(self->index.data + own->intervals);
    for (uint32_t i = 0; i < own->interval_count; i++)
        EXPECT(intervals[i].start < intervals[i + 1].start &&
               intervals[i].first_piece < intervals[i + 1].first_piece);
    EXPECT(intervals[own->interval_count].start / 8 + STREAM_SLACK <= self->stream_bytes);
    EXPECT(own->block_count == own->mcus_across * own->mcus_down * own->slots);
    for (const plane *at = own->planes; at < own->planes + channels; at++) {
        uint64_t rows = (uint64_t)own->mcus_down * at->down * at->side;
        EXPECT(at->width <= at->pitch && at->height <= rows);
        EXPECT(at->offset + rows * at->pitch <= self->sample_bytes);
        check_table(self, at->tables[0]);
        check_table(self, at->tables[1]);
    }
}

static weir_status index_file(const weir_item *file, const weir_shape *shape, weir_error *error)
{
    static const char no_pixels;
    size_t room = span_of_file(file).size + SCAN_OVERHEAD;
    scans self = {.streams = malloc(room)};
    output_add(&self.index, &(scan){.broken = true}, sizeof(scan));
    weir_item *image = new_item();
    EXPECT(self.streams && weir_item_wrap(image, shape, &no_pixels, NULL, NULL, error) == WEIR_OK);
    bool taken = jpeg_visit(file, image, visit, &self);
    EXPECT(self.stream_bytes <= room);
    if (taken)
        check_scan(&self, shape->channels);
    weir_item_free(image);
    free(self.index.data);
    free(self.streams);
    return taken ? WEIR_OK : weir_fail(error, WEIR_FAILED, "it is left to the host");
}

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    weir_item *file = as_file_item(data, size);
    weir_header header = {.size = sizeof header};
    weir_status status = jpeg_probe(file, NULL, &header, error);
    for (uint32_t by = 1; status == WEIR_OK && by <= header.max_reduction; by *= 2) {
        weir_shape shape = header.shape;
        shape.width = howmany(shape.width, by);
        shape.height = howmany(shape.height, by);
        shape.reduction = by > 1 ? by : 0;
        status = index_file(file, &shape, error);
    }
    weir_item_free(file);
    return status;
}
