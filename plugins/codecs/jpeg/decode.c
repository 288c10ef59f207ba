/* Decoding JPEG, and telling a damaged file from one that is merely odd. */
#include <stdlib.h>
#include <string.h>

#include "jpeg.h"

enum {
    MOST_SCANS = 100, /* real files have about ten, and each costs a pass over the whole image */
    MOST_STRAY_BYTES = 128,
    ROWS_AT_ONCE = 16,
};

typedef struct decoder {
    trap trap;
    struct jpeg_decompress_struct jpeg;
    struct jpeg_progress_mgr progress;
    bool ran_out; /* of bytes, so that libjpeg made up an end marker */
    uint8_t *profile;
} decoder;

static _Noreturn void fail_truncated(decoder *self)
{
    const struct jpeg_decompress_struct *jpeg = &self->jpeg;
    if (jpeg->output_scanline && !jpeg->progressive_mode)
        weir_fail(self->trap.error, WEIR_FAILED,
                  "the file ends after %llu of %u rows (still being copied?)",
                  (unsigned long long)jpeg->output_scanline * jpeg->image_height /
                      jpeg->output_height,
                  jpeg->image_height);
    else
        weir_fail(self->trap.error, WEIR_FAILED, "the file ends early (still being copied?)");
    longjmp(self->trap.escape, 1);
}

static void on_error(j_common_ptr codec)
{
    decoder *self = (decoder *)codec->err;
    const struct jpeg_error_mgr *manager = codec->err;
    bool lossless = manager->msg_code == JERR_SOF_UNSUPPORTED && (manager->msg_parm.i[0] & 3) == 3;
    if (self->ran_out)
        fail_truncated(self);
    if (!lossless && manager->msg_code != JERR_BAD_PRECISION)
        trap_spring(codec);
    if (lossless)
        weir_fail(self->trap.error, WEIR_FAILED, "lossless JPEG is not supported");
    else
        weir_fail(self->trap.error, WEIR_FAILED, "%d-bit JPEG is not supported",
                  manager->msg_parm.i[0]);
    longjmp(self->trap.escape, 1);
}

/* A few stray bytes after a scan are harmless, and so is padding. Real data that is left over means
 * that the decoder lost its way and ended too soon. With restart markers that shows in their
 * sequence instead, and libjpeg's count is a sum over many places. */
static bool skipped_real_data(const decoder *self)
{
    const struct jpeg_error_mgr *manager = &self->trap.manager;
    if (!self->jpeg.input_scan_number || self->jpeg.restart_interval || self->ran_out)
        return false;
    const JOCTET *marker = self->jpeg.src->next_input_byte;
    int changes = 0;
    for (ptrdiff_t back = 2; back <= manager->msg_parm.i[0]; back++)
        changes += marker[-back] != marker[1 - back];
    return changes > MOST_STRAY_BYTES;
}

/* libjpeg only warns of damage, and fills in gray. */
static void on_message(j_common_ptr codec, int level)
{
    decoder *self = (decoder *)codec->err;
    if (level >= 0)
        return;
    switch (codec->err->msg_code) {
    case JWRN_JPEG_EOF: /* harmless if only the end marker is missing, which shows later */
        self->ran_out = true;
        return;
    case JWRN_EXTRANEOUS_DATA:
        if (skipped_real_data(self))
            on_error(codec);
        return;
    case JWRN_JFIF_MAJOR:
    case JWRN_ADOBE_XFORM:
    case JWRN_NOT_SEQUENTIAL:
    case JWRN_BOGUS_ICC:
        return;
    default:
        on_error(codec);
    }
}

static void limit_scans(j_common_ptr codec)
{
    decoder *self = (decoder *)codec->err;
    if (self->jpeg.input_scan_number > MOST_SCANS) {
        weir_fail(self->trap.error, WEIR_FAILED, "it has more than %d scans", MOST_SCANS);
        longjmp(self->trap.escape, 1);
    }
}

/* For a file that ran out with no warning of missing data: it may have been cut between scans. An
 * arithmetic decoder reads zeros past the end, and so cannot tell at all. */
static bool has_every_scan(const struct jpeg_decompress_struct *jpeg)
{
    for (int c = 0; c < jpeg->num_components; c++) {
        if (!jpeg->comp_info[c].quant_table)
            return false;
        for (int k = 0; jpeg->progressive_mode && k < DCTSIZE2; k++)
            if (jpeg->coef_bits[c][k] != 0)
                return false;
    }
    return !jpeg->arith_code;
}

/* Returns the orientation. */
static int read_header(decoder *self, const weir_item *file)
{
    struct jpeg_decompress_struct *jpeg = &self->jpeg;
    jpeg_create_decompress(jpeg);
    self->progress.progress_monitor = limit_scans;
    jpeg->progress = &self->progress;
    jpeg_mem_src(jpeg, weir_item_data(file), weir_item_shape(file)->length);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, 0xffff);
    jpeg_save_markers(jpeg, JPEG_APP0 + 2, 0xffff);
    jpeg_read_header(jpeg, TRUE);
    if (self->ran_out)
        fail_truncated(self);
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next)
        if (marker->marker == JPEG_APP0 + 1 && marker->data_length > 6 &&
            memcmp(marker->data, "Exif", 4) == 0)
            return exif_orientation(marker->data, marker->data_length);
    return 1;
}

/* In place. Adobe's programs store ink inverted, and mark their files. */
static void ink_to_rgb(uint8_t *row, uint32_t width, bool inverted)
{
    unsigned flip = inverted ? 0 : 255;
    for (size_t x = 0; x < width; x++) {
        unsigned light = row[4 * x + 3] ^ flip;
        for (size_t c = 0; c < 3; c++)
            row[3 * x + c] = (uint8_t)(((row[4 * x + c] ^ flip) * light + 127) / 255);
    }
}

static void read_in_place(struct jpeg_decompress_struct *jpeg, size_t stride, uint8_t *pixels)
{
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW rows[ROWS_AT_ONCE];
        JDIMENSION count = 0;
        for (; count < ROWS_AT_ONCE && jpeg->output_scanline + count < jpeg->output_height; count++)
            rows[count] = pixels + (jpeg->output_scanline + count) * stride;
        jpeg_read_scanlines(jpeg, rows, count);
    }
}

static void read_by_row(struct jpeg_decompress_struct *jpeg, int orientation,
                        const weir_shape *shape, uint8_t *pixels)
{
    JSAMPARRAY row =
        jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, 4 * jpeg->output_width, 1);
    while (jpeg->output_scanline < jpeg->output_height) {
        uint32_t y = jpeg->output_scanline;
        jpeg_read_scanlines(jpeg, row, 1);
        if (jpeg->out_color_space == JCS_CMYK)
            ink_to_rgb(*row, jpeg->output_width, jpeg->saw_Adobe_marker);
        orient_row(*row, y, orientation, shape, pixels);
    }
}

static weir_status read_pixels(decoder *self, int orientation, weir_item *image, uint8_t *pixels)
{
    struct jpeg_decompress_struct *jpeg = &self->jpeg;
    const weir_shape *shape = weir_item_shape(image);
    unsigned profile_size = 0;
    jpeg_read_icc_profile(jpeg, &self->profile, &profile_size);
    jpeg->dct_method = JDCT_ISLOW;
    jpeg->do_fancy_upsampling = TRUE;
    jpeg->scale_num = 1;
    jpeg->scale_denom = shape->reduction ? shape->reduction : 1;
    jpeg_start_decompress(jpeg);
    weir_shape stored = orient_shape(*shape, orientation);
    if (jpeg->output_width != stored.width || jpeg->output_height != stored.height)
        return weir_fail(self->trap.error, WEIR_FAILED,
                         "it decodes to another size than it states");

    if (orientation == 1 && jpeg->out_color_space != JCS_CMYK)
        read_in_place(jpeg, weir_shape_stride(shape), pixels);
    else
        read_by_row(jpeg, orientation, shape, pixels);
    if (self->ran_out && !has_every_scan(jpeg)) {
        jpeg->output_scanline = 0; /* the count of rows would mislead */
        fail_truncated(self);
    }
    jpeg_finish_decompress(jpeg);
    return attach_profile(image, self->profile, profile_size, self->trap.error);
}

/* Fills in `header` or else `pixels`. */
static weir_status attempt(decoder *self, const weir_item *file, weir_header *header,
                           weir_item *image, void *pixels)
{
    if (setjmp(self->trap.escape))
        return WEIR_FAILED;
    int orientation = read_header(self, file);
    const struct jpeg_decompress_struct *jpeg = &self->jpeg;
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return weir_fail(self->trap.error, WEIR_FAILED, "JPEG with %d components is not supported",
                         jpeg->num_components);
    if (!header)
        return read_pixels(self, orientation, image, pixels);
    uint32_t channels = jpeg->num_components == 1 ? 1 : 3;
    header->shape = orient_shape(
        weir_image_shape(jpeg->image_width, jpeg->image_height, channels, WEIR_U8), orientation);
    header->max_reduction = 8;
    return WEIR_OK;
}

static weir_status run(const weir_item *file, weir_header *header, weir_item *image, void *pixels,
                       weir_error *error)
{
    decoder self = {0};
    self.jpeg.err = trap_set(&self.trap, error);
    self.trap.manager.error_exit = on_error;
    self.trap.manager.emit_message = on_message;
    weir_status status = attempt(&self, file, header, image, pixels);
    jpeg_destroy_decompress(&self.jpeg);
    free(self.profile);
    return status;
}

weir_status jpeg_probe(const weir_item *file, const weir_decoding *settings, weir_header *header,
                       weir_error *error)
{
    (void)settings;
    return run(file, header, NULL, NULL, error);
}

weir_status jpeg_decode(const weir_item *file, const weir_decoding *settings, weir_item *image,
                        void *pixels, weir_error *error)
{
    (void)settings;
    return run(file, NULL, image, pixels, error);
}
