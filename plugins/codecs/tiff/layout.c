/* What a TIFF page's tags say about its pixels, and what image they become. */
#include "codec.h"

enum {
    LARGE_TILE = 4096 * 4096,        /* pixels; only a larger image may have larger tiles */
    MOST_OVERHANG = 16 * LARGE_TILE, /* likewise, for all the tiles together */
};

static uint16_t short_field(TIFF *tiff, uint32_t tag, uint16_t fallback)
{
    TIFFGetField(tiff, tag, &fallback);
    return fallback;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag, uint32_t fallback)
{
    TIFFGetField(tiff, tag, &fallback);
    return fallback;
}

static weir_status read_palette(TIFF *tiff, layout *self, weir_error *error)
{
    uint16_t **palette = self->palette;
    if (!TIFFGetField(tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]))
        return weir_fail(error, WEIR_FAILED, "its palette is missing");
    self->palette_white = UINT8_MAX; /* some writers do not scale theirs to 16 bits */
    for (size_t i = 0; i < (size_t)1 << self->bits; i++)
        if ((palette[0][i] | palette[1][i] | palette[2][i]) > UINT8_MAX)
            self->palette_white = UINT16_MAX;
    return WEIR_OK;
}

static weir_status read_colors(TIFF *tiff, layout *self, weir_error *error)
{
    char cause[1024];
    self->photometric = short_field(tiff, TIFFTAG_PHOTOMETRIC,
                                    self->samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    if (self->photometric == PHOTOMETRIC_YCBCR && !self->planar &&
        short_field(tiff, TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG &&
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        self->photometric = PHOTOMETRIC_RGB;
    switch (self->photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_PALETTE:
        self->colors = 1;
        break;
    case PHOTOMETRIC_RGB:
        self->colors = 3;
        break;
    case PHOTOMETRIC_LOGLUV: /* OpenCV's default for float */
        if (self->samples != 3 || self->planar ||
            !TIFFSetField(tiff, TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT))
            return weir_fail(error, WEIR_FAILED, "this kind of LogLuv TIFF is not supported");
        self->bits = 32;
        self->colors = 3;
        break;
    case PHOTOMETRIC_SEPARATED:
        if (short_field(tiff, TIFFTAG_INKSET, INKSET_CMYK) != INKSET_CMYK)
            return weir_fail(error, WEIR_FAILED, "TIFF with inks other than CMYK is not supported");
        self->colors = 4;
        break;
    default:
        if (!TIFFRGBAImageOK(tiff, cause))
            return weir_fail(error, WEIR_FAILED, "this kind of TIFF is not supported: %s", cause);
        self->by_libtiff = true;
    }
    if (self->samples < self->colors || self->samples > MOST_SAMPLES)
        return weir_fail(error, WEIR_FAILED, "TIFF with %u samples a pixel is not supported",
                         self->samples);
    return WEIR_OK;
}

/* A lone extra sample is alpha even if it is not said to be, as OpenCV's and GraphicsMagick's are
 * not. But Photoshop keeps a saved selection that way. */
static void read_alpha(const source *source, layout *self)
{
    span software = tags_find(&source->tags, TIFFTAG_SOFTWARE).value;
    if (self->samples == self->colors + 1 && !span_begins(software, LITERAL("Adobe Photoshop")))
        self->alpha = self->colors;
    uint16_t count = 0, *kinds = NULL;
    TIFFGetField(source->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = self->samples - count + i;
        if (kinds[i] != EXTRASAMPLE_UNSPECIFIED && place >= self->colors) {
            self->alpha = place;
            self->premultiplied = kinds[i] == EXTRASAMPLE_ASSOCALPHA;
            break;
        }
    }
}

static weir_status read_samples(const source *source, layout *self, weir_error *error)
{
    TIFF *tiff = source->tiff;
    uint16_t format = short_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT), bits = self->bits;
    bool indexed = self->photometric == PHOTOMETRIC_PALETTE;
    bool real = format == SAMPLEFORMAT_IEEEFP && (bits == 16 || bits == 32 || bits == 64);
    bool whole = (format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID) && bits && bits <= 16;
    if (!whole && (!real || indexed || self->colors == 4))
        return weir_fail(error, WEIR_FAILED, "TIFF with %u-bit %s samples is not supported", bits,
                         format == SAMPLEFORMAT_INT      ? "signed"
                         : format == SAMPLEFORMAT_UINT   ? "integer"
                         : format == SAMPLEFORMAT_IEEEFP ? "float"
                                                         : "complex");
    read_alpha(source, self);
    self->shape.sample = real ? WEIR_F32 : bits > 8 ? WEIR_U16 : WEIR_U8;
    self->shape.channels = (self->colors == 1 && !indexed ? 1 : 3) + (self->alpha > 0);
    return indexed ? read_palette(tiff, self, error) : WEIR_OK;
}

static weir_status read_pieces(TIFF *tiff, layout *self, weir_error *error)
{
    uint32_t width = self->shape.width, height = self->shape.height;
    uint32_t rows = long_field(tiff, TIFFTAG_ROWSPERSTRIP, height);
    bool tiled = TIFFIsTiled(tiff);
    self->piece_width = tiled ? long_field(tiff, TIFFTAG_TILEWIDTH, 0) : width;
    self->piece_height = tiled ? long_field(tiff, TIFFTAG_TILELENGTH, 0) : MIN(rows, height);
    uint64_t area = (uint64_t)self->piece_width * self->piece_height;
    uint64_t pixels = (uint64_t)width * height;
    uint32_t tiles = tiled ? TIFFNumberOfTiles(tiff) / (self->planar ? self->samples : 1) : 0;
    if (!area || (area > LARGE_TILE && area / 4 > pixels) ||
        (tiles > MOST_OVERHANG / area && tiles / 4 > pixels / area) ||
        long_field(tiff, TIFFTAG_TILEDEPTH, 1) > 1)
        return weir_fail(error, WEIR_FAILED, "its %ux%u tiles do not suit %ux%u pixels",
                         self->piece_width, self->piece_height, width, height);
    return WEIR_OK;
}

weir_status layout_read(const source *source, layout *self, weir_error *error)
{
    TIFF *tiff = source->tiff;
    uint16_t orientation = short_field(tiff, TIFFTAG_ORIENTATION, 1);
    *self = (layout){
        .shape = weir_image_shape(long_field(tiff, TIFFTAG_IMAGEWIDTH, 0),
                                  long_field(tiff, TIFFTAG_IMAGELENGTH, 0), 3, WEIR_U8),
        .orientation = orientation >= 1 && orientation <= 8 ? orientation : 1,
        .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1),
        .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
        .planar = short_field(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE,
    };
    weir_status status = read_colors(tiff, self, error);
    if (status == WEIR_OK && !self->by_libtiff)
        status = read_samples(source, self, error);
    return status == WEIR_OK ? read_pieces(tiff, self, error) : status;
}
