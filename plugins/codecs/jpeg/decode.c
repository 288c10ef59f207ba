/* Decoding JPEG, and telling a damaged file from one that is merely odd. */
#include <stdlib.h>

#include "avx512/avx512.h"

enum {
    MOST_SCANS = 100, /* real files have about ten, and each costs a pass over the whole image */
    MOST_SEGMENTS = 10000, /* libjpeg walks its list of them to add each one */
    MOST_STRAY_BYTES = 128,
    DEVICE_BLOCK_BYTES = 9, /* its record, and its share of a piece */
    START_OF_JPEG_LS = 0xf7,
};

/* What is wanted of a file: its `header`, or for `image` either its `pixels` or a `visit`. */
typedef struct request {
    weir_header *header;
    weir_item *image;
    void *pixels;
    weir_region part;
    bool libjpeg_alone;
    decoder_visitor visit;
    void *user;
} request;

typedef struct decoder {
    trap trap;
    struct jpeg_decompress_struct jpeg;
    span file;
    bool ran_out; /* of bytes, so that libjpeg made up an end marker */
    metadata found;
    uint8_t *profile;
    output notes;
    ink ink;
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
        weir_fail(self->trap.error, WEIR_FAILED, ENDS_EARLY);
    longjmp(self->trap.escape, 1);
}

static void on_error(j_common_ptr codec)
{
    decoder *self = (decoder *)codec->err;
    const struct jpeg_error_mgr *manager = codec->err;
    int marker = manager->msg_parm.i[0];
    bool lossless = (manager->msg_code == JERR_SOF_UNSUPPORTED && (marker & 3) == 3) ||
                    (manager->msg_code == JERR_UNKNOWN_MARKER && marker == START_OF_JPEG_LS);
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

/* A copy that set its room aside and then stopped ends in zeros, which decode without complaint. */
static bool ends_in_zeros(span file)
{
    static const uint8_t zeros[32];
    return span_begins(span_from(file, file.size - sizeof zeros), (span){zeros, sizeof zeros});
}

/* Returns the orientation. */
static int read_header(decoder *self)
{
    struct jpeg_decompress_struct *jpeg = &self->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, self->file.data, self->file.size);
    static const int wanted[] = {MARKER_EXIF, MARKER_PROFILE, MARKER_PHOTOSHOP, MARKER_COMMENT};
    for (size_t i = 0; i < COUNT(wanted); i++)
        jpeg_save_markers(jpeg, wanted[i], 0xffff);
    jpeg_read_header(jpeg, TRUE);
    if (self->ran_out)
        fail_truncated(self);
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next)
        segment_read(marker->marker, (span){marker->data, marker->data_length}, &self->found,
                     &self->notes);
    if (jpeg->density_unit == PER_INCH || jpeg->density_unit == PER_CENTIMETRE)
        self->found.resolution =
            resolution_from(jpeg->X_density, jpeg->Y_density,
                            jpeg->density_unit == PER_INCH ? 1 : INCHES_A_CENTIMETRE);
    int orientation = exif_orientation(self->found.exif);
    self->found.transposed = transposes(orientation);
    return orientation;
}

static void read_by_row(decoder *self, int orientation, const weir_shape *shape, uint8_t *pixels)
{
    struct jpeg_decompress_struct *jpeg = &self->jpeg;
    uint32_t width = jpeg->output_width;
    JSAMPARRAY rows = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, 4 * width, 2);
    bool inked = jpeg->out_color_space == JCS_CMYK;
    if (inked)
        self->ink = ink_open(self->found.profile, shape);
    while (jpeg->output_scanline < jpeg->output_height) {
        uint32_t y = jpeg->output_scanline;
        jpeg_read_scanlines(jpeg, rows, 1);
        /* Adobe's programs store ink inverted, and mark their files. */
        for (size_t x = 0; inked && jpeg->saw_Adobe_marker && x < width; x++)
            ((uint32_t *)rows[0])[x] ^= UINT32_MAX;
        if (inked)
            ink_to_rgb(&self->ink, rows[0], rows[1], width);
        orient_run(rows[inked], 0, y, width, orientation, shape, pixels);
    }
}

static weir_status start(decoder *self, int orientation, const weir_shape *shape)
{
    struct jpeg_decompress_struct *jpeg = &self->jpeg;
    unsigned profile_size = 0;
    jpeg_read_icc_profile(jpeg, &self->profile, &profile_size);
    self->found.profile = (span){self->profile, profile_size};
    jpeg->dct_method = JDCT_ISLOW;
    jpeg->do_fancy_upsampling = TRUE;
    jpeg->scale_num = 1;
    jpeg->scale_denom = shape->reduction ? shape->reduction : 1;
    jpeg_start_decompress(jpeg);
    weir_shape stored = orient_shape(*shape, orientation);
    if (jpeg->output_width != stored.width || jpeg->output_height != stored.height)
        return weir_fail(self->trap.error, WEIR_FAILED,
                         "it decodes to another size than it states");
    return WEIR_OK;
}

/* Of DCT blocks in 8 bits. libjpeg-turbo 3 also takes the header of a 12-bit file, and of a
 * lossless scan, which names a predictor in Ss. */
static bool has_one_huffman_scan(struct jpeg_decompress_struct *jpeg)
{
    return jpeg->data_precision == 8 && !jpeg->arith_code && jpeg->Ss == 0 &&
           !jpeg_has_multiple_scans(jpeg);
}

static weir_status read_pixels(decoder *self, int orientation, const request *request)
{
    struct jpeg_decompress_struct *jpeg = &self->jpeg;
    const weir_shape *shape = weir_item_shape(request->image);
    if (start(self, orientation, shape) != WEIR_OK)
        return WEIR_FAILED;
    bool in_place = orientation == 1 && jpeg->out_color_space != JCS_CMYK;
    bool taken = !request->libjpeg_alone && has_one_huffman_scan(jpeg) && entropy_take_over(jpeg);
    if (HAS_AVX512() && taken && avx512_can_decode(jpeg)) {
        weir_region all = {0, 0, (int32_t)jpeg->output_width, (int32_t)jpeg->output_height};
        weir_region part = in_place && request->part.right ? request->part : all;
        avx512_decode(jpeg, part, orientation, shape, request->pixels);
        return metadata_attach(request->image, &self->found, self->trap.error);
    }
    if (taken && in_place && rows_may_crop(jpeg, request->part)) {
        rows_read_part(jpeg, request->part, weir_shape_stride(shape), request->pixels);
        entropy_finish(jpeg);
        return metadata_attach(request->image, &self->found, self->trap.error);
    }
    if (in_place)
        rows_read_all(jpeg, weir_shape_stride(shape), request->pixels);
    else
        read_by_row(self, orientation, shape, request->pixels);
    if (self->ran_out && !has_every_scan(jpeg)) {
        jpeg->output_scanline = 0; /* the count of rows would mislead */
        fail_truncated(self);
    }
    /* Finishing frees the segments. */
    weir_status status = metadata_attach(request->image, &self->found, self->trap.error);
    jpeg_finish_decompress(jpeg);
    if (self->ran_out && ends_in_zeros(self->file))
        return weir_fail(self->trap.error, WEIR_FAILED, ENDS_EARLY);
    return status;
}

static void describe(decoder *self, int orientation, weir_header *header)
{
    struct jpeg_decompress_struct *jpeg = &self->jpeg;
    uint32_t channels = jpeg->num_components == 1 ? 1 : 3;
    header->shape = orient_shape(
        weir_image_shape(jpeg->image_width, jpeg->image_height, channels, WEIR_U8), orientation);
    header->max_reduction = 8;
    header->from_right = runs_leftward(orientation);
    header->from_bottom = runs_upward(orientation);
    uint64_t blocks = 0;
    for (int c = 0; c < jpeg->num_components; c++)
        blocks +=
            (uint64_t)jpeg->comp_info[c].width_in_blocks * jpeg->comp_info[c].height_in_blocks;
    /* Several scans make libjpeg keep every coefficient, at any reduction. */
    if (jpeg_has_multiple_scans(jpeg))
        header->scratch = blocks * sizeof(JBLOCK);
    else /* the stream is in pinned memory and on the device */
        header->device_scratch = blocks * DEVICE_BLOCK_BYTES + 2 * self->file.size;
}

static weir_status show(decoder *self, int orientation, const request *request)
{
    struct jpeg_decompress_struct *jpeg = &self->jpeg;
    bool plain = has_one_huffman_scan(jpeg) &&
                 (jpeg->jpeg_color_space == JCS_GRAYSCALE || jpeg->jpeg_color_space == JCS_YCbCr);
    bool taken = plain && start(self, orientation, weir_item_shape(request->image)) == WEIR_OK &&
                 request->visit(request->user, jpeg, orientation);
    return taken ? metadata_attach(request->image, &self->found, self->trap.error) : WEIR_DROPPED;
}

static weir_status attempt(decoder *self, const request *request)
{
    switch (setjmp(self->trap.escape)) {
    case 0:
        break;
    case ENTROPY_GAVE_UP:
        return WEIR_DROPPED;
    default:
        return WEIR_FAILED;
    }
    int orientation = read_header(self);
    if (self->jpeg.out_color_space == JCS_UNKNOWN)
        return weir_fail(self->trap.error, WEIR_FAILED, "JPEG with %d components is not supported",
                         self->jpeg.num_components);
    if (request->visit)
        return show(self, orientation, request);
    if (!request->header)
        return read_pixels(self, orientation, request);
    describe(self, orientation, request->header);
    return WEIR_OK;
}

static weir_status run(const weir_item *file, const request *request, weir_error *error)
{
    decoder self = {.file = span_of_file(file)};
    self.jpeg.err = trap_set(&self.trap, error);
    self.trap.manager.error_exit = on_error;
    self.trap.manager.emit_message = on_message;
    weir_status status = attempt(&self, request);
    jpeg_destroy_decompress(&self.jpeg);
    ink_close(&self.ink);
    free(self.notes.data);
    free(self.profile);
    return status;
}

/* Ahead of libjpeg, which takes long over them. */
static weir_status check_counts(const weir_item *file, size_t last_scan, weir_error *error)
{
    census count = segments_count(span_of_file(file), last_scan);
    if (count.scans > MOST_SCANS)
        return weir_fail(error, WEIR_FAILED, "it has more than %d scans", MOST_SCANS);
    if (count.segments > MOST_SEGMENTS)
        return weir_fail(error, WEIR_FAILED, "it has more than %d segments", MOST_SEGMENTS);
    return WEIR_OK;
}

weir_status jpeg_probe(const weir_item *file, const weir_decoding *settings, weir_header *header,
                       weir_error *error)
{
    (void)settings;
    weir_status status = check_counts(file, 1, error);
    return status == WEIR_OK ? run(file, &(request){.header = header}, error) : status;
}

weir_status jpeg_decode(const weir_item *file, const weir_decoding *settings, weir_item *image,
                        void *pixels, weir_error *error)
{
    weir_status status = check_counts(file, MOST_SCANS + 1, error);
    request request = {.image = image, .pixels = pixels, .part = settings->part};
    if (status == WEIR_OK)
        status = run(file, &request, error);
    request.libjpeg_alone = true;
    return status == WEIR_DROPPED ? run(file, &request, error) : status;
}

bool jpeg_visit(const weir_item *file, weir_item *image, decoder_visitor visit, void *user)
{
    weir_error ignored;
    return run(file, &(request){.image = image, .visit = visit, .user = user}, &ignored) == WEIR_OK;
}
