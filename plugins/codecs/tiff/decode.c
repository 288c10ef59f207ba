/* Decoding TIFF, a strip or a tile at a time. */
#include <stdlib.h>

#include "codec.h"

typedef struct decoder {
    source source;
    layout layout;
    weir_item *image;
    uint8_t *pixels;
    ink ink;
    size_t plane_count, piece_size, row_size;
    uint8_t *pieces; /* one for each plane */
    uint8_t *rooms[2];
} decoder;

static void place(const decoder *self, const uint8_t *run, uint32_t x, uint32_t y, uint32_t count)
{
    orient_run(run, x, y, count, self->layout.orientation, weir_item_shape(self->image),
               self->pixels);
}

static bool read_piece(decoder *self, uint32_t left, uint32_t top)
{
    TIFF *tiff = self->source.tiff;
    const layout *layout = &self->layout;
    uint32_t width = MIN(layout->piece_width, layout->shape.width - left);
    uint32_t height = MIN(layout->piece_height, layout->shape.height - top);
    const uint8_t *rows[MOST_SAMPLES];
    for (size_t plane = 0; plane < self->plane_count; plane++) {
        uint8_t *to = self->pieces + plane * self->piece_size;
        tmsize_t size =
            TIFFIsTiled(tiff)
                ? TIFFReadTile(tiff, to, left, top, 0, (uint16_t)plane)
                : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, (uint16_t)plane), to,
                                       (tmsize_t)self->piece_size);
        if (size < (tmsize_t)(height * self->row_size) || *self->source.complaint)
            return false;
        rows[plane] = to;
    }
    for (uint32_t y = top; y < top + height; y++) {
        place(self, samples_convert(layout, &self->ink, rows, width, self->rooms), left, y, width);
        for (size_t plane = 0; plane < self->plane_count; plane++)
            rows[plane] += self->row_size;
    }
    return true;
}

static weir_status read_pieces(decoder *self, span profile, weir_error *error)
{
    const layout *layout = &self->layout;
    size_t row_bits = (size_t)layout->piece_width * layout->bits;
    self->plane_count = layout->planar ? MAX(layout->colors, layout->alpha + 1) : 1;
    self->row_size = (row_bits * (layout->planar ? 1 : layout->samples) + 7) / 8;
    self->piece_size = self->row_size * layout->piece_height;
    TIFF *tiff = self->source.tiff;
    if (self->piece_size != (TIFFIsTiled(tiff) ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff)))
        return weir_fail(error, WEIR_FAILED, "it decodes to another size than it states");
    self->pieces = calloc(self->plane_count, self->piece_size);
    for (size_t i = 0; i < 2; i++)
        self->rooms[i] = malloc(5 * weir_sample_size(layout->shape.sample) * layout->shape.width);
    if (!self->pieces || !self->rooms[0] || !self->rooms[1])
        return fail_for_room(self->image, error);
    if (layout->photometric == PHOTOMETRIC_SEPARATED)
        self->ink = ink_open(profile, &layout->shape);
    for (uint32_t top = 0; top < layout->shape.height; top += layout->piece_height)
        for (uint32_t left = 0; left < layout->shape.width; left += layout->piece_width)
            if (!read_piece(self, left, top))
                return source_fail(&self->source, error);
    return WEIR_OK;
}

/* YCbCr outside JPEG, Lab and the like. Asking for the file's own orientation keeps libtiff from
 * its attempt at turning, which knows only four of the eight. */
static weir_status read_by_libtiff(decoder *self, weir_error *error)
{
    uint32_t width = self->layout.shape.width, height = self->layout.shape.height;
    uint32_t *packed = calloc((size_t)width * height, sizeof *packed);
    uint8_t *row = self->rooms[0] = malloc(3 * (size_t)width);
    self->pieces = (uint8_t *)packed;
    if (!packed || !row)
        return fail_for_room(self->image, error);
    if (!TIFFReadRGBAImageOriented(self->source.tiff, width, height, packed,
                                   self->layout.orientation, 1) ||
        *self->source.complaint)
        return source_fail(&self->source, error);
    for (uint32_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++, packed++)
            for (size_t c = 0; c < 3; c++)
                row[3 * x + c] = (uint8_t)(*packed >> 8 * c);
        place(self, row, 0, y, width);
    }
    return WEIR_OK;
}

/* Scientific programs keep the layout of the pixels in the description. */
static bool describes_layout(span description)
{
    return span_begins(description, LITERAL("{\"shape\"")) ||
           span_begins(description, LITERAL("ImageJ=")) ||
           span_begins(description, LITERAL("<?xml"));
}

static weir_status read_page(decoder *self, weir_error *error)
{
    tags *tags = &self->source.tags;
    metadata found = {.profile = tags_find(tags, TIFFTAG_ICCPROFILE).value,
                      .xmp = tags_find(tags, TIFFTAG_XMLPACKET).value,
                      .iptc = tags_find(tags, TIFFTAG_RICHTIFFIPTC).value,
                      .transposed = transposes(self->layout.orientation)};
    weir_status status = self->layout.by_libtiff ? read_by_libtiff(self, error)
                                                 : read_pieces(self, found.profile, error);
    if (status != WEIR_OK)
        return status;
    if (describes_layout(tags_find(tags, TIFFTAG_IMAGEDESCRIPTION).value))
        tags_remove(tags, TIFFTAG_IMAGEDESCRIPTION);
    output exif = {0};
    exif_write(tags, WEIR_METADATA_KEEP, &exif);
    found.exif = span_of_output(&exif);
    status = exif.failed ? weir_no_memory(error) : metadata_attach(self->image, &found, error);
    free(exif.data);
    return status;
}

/* Before any memory is set aside for the pixels. */
static weir_status check_extent(source *source, weir_error *error)
{
    TIFF *tiff = source->tiff;
    uint32_t count = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t size = TIFFGetStrileByteCount(tiff, i);
        if (!size)
            return weir_fail(error, WEIR_FAILED, "some of its pixels are missing");
        if (!span_part(source->file, TIFFGetStrileOffset(tiff, i), size).size)
            return weir_fail(error, WEIR_FAILED, ENDS_EARLY);
    }
    return WEIR_OK;
}

weir_status tiff_probe(const weir_item *file, const weir_decoding *settings, weir_header *header,
                       weir_error *error)
{
    source source;
    layout layout;
    weir_status status = source_open(&source, file, settings, error);
    if (status == WEIR_OK && (status = layout_read(&source, &layout, error)) == WEIR_OK) {
        header->shape = orient_shape(layout.shape, layout.orientation);
        uint64_t pixels = (uint64_t)layout.shape.width * layout.shape.height;
        uint64_t piece = (uint64_t)layout.piece_width * layout.piece_height;
        header->scratch =
            piece * layout.samples * layout.bits / 8 + (layout.by_libtiff ? 4 * pixels : 0);
        if (!settings->max_pixels || pixels <= settings->max_pixels) /* or the engine says so */
            status = check_extent(&source, error);
    }
    source_close(&source);
    return status;
}

weir_status tiff_decode(const weir_item *file, const weir_decoding *settings, weir_item *image,
                        void *pixels, weir_error *error)
{
    decoder self = {.image = image, .pixels = pixels};
    weir_status status = source_open(&self.source, file, settings, error);
    if (status == WEIR_OK)
        status = layout_read(&self.source, &self.layout, error);
    if (status == WEIR_OK)
        status = read_page(&self, error);
    ink_close(&self.ink);
    free(self.rooms[0]);
    free(self.rooms[1]);
    free(self.pieces);
    source_close(&self.source);
    return status;
}
