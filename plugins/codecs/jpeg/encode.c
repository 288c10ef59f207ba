/* Encoding JPEG. */
#include "avx512/avx512.h"

enum {
    ROWS_AT_ONCE = 16,
    ROOM_FOR_FILE = 256 << 10,
    ROOM_FOR_HEADER = 1 << 10,
};

typedef struct encoder {
    trap trap;
    struct jpeg_compress_struct jpeg;
    struct jpeg_destination_mgr destination;
    output output;
    encoder_visitor visit; /* if only the header is wanted */
    void *user;
} encoder;

static void offer_room(j_compress_ptr jpeg)
{
    encoder *self = (encoder *)jpeg->err;
    output *output = &self->output;
    size_t more = self->visit ? ROOM_FOR_HEADER : ROOM_FOR_FILE;
    if (!output_reserve(output, output->size < output->capacity ? 1 : more))
        ERREXIT1(jpeg, JERR_OUT_OF_MEMORY, 0);
    self->destination.next_output_byte = output->data + output->size;
    self->destination.free_in_buffer = output->capacity - output->size;
}

/* libjpeg calls this only with all of its room used. */
static boolean grow_output(j_compress_ptr jpeg)
{
    encoder *self = (encoder *)jpeg->err;
    self->output.size = self->output.capacity;
    offer_room(jpeg);
    return TRUE;
}

static void take_back_room(j_compress_ptr jpeg)
{
    encoder *self = (encoder *)jpeg->err;
    self->output.size = self->output.capacity - self->destination.free_in_buffer;
}

/* Gray stays gray, unless a coloured background shows through it. */
static weir_shape stored_shape(const weir_shape *shape, const uint8_t *background)
{
    bool tinted = background[0] != background[1] || background[1] != background[2];
    bool color = shape->channels >= 3 || (shape->channels == 2 && tinted);
    return weir_image_shape(shape->width, shape->height, color ? 3 : 1, WEIR_U8);
}

static void configure(struct jpeg_compress_struct *jpeg, const weir_shape *shape,
                      const weir_encoding *settings)
{
    jpeg->image_width = shape->width;
    jpeg->image_height = shape->height;
    jpeg->input_components = (int)shape->channels;
    jpeg->in_color_space = shape->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg->dct_method = JDCT_ISLOW;
    jpeg_set_quality(jpeg, settings->quality, TRUE);
    if (shape->channels == 3) {
        int sampling = settings->subsampling;
        jpeg->comp_info[0].h_samp_factor = sampling == 420 || sampling == 422 ? 2 : 1;
        jpeg->comp_info[0].v_samp_factor = sampling == 420 || sampling == 440 ? 2 : 1;
    }
    if (settings->progressive)
        jpeg_simple_progression(jpeg);
}

static void compress(encoder *self, const weir_item *image, const weir_shape *shape,
                     const uint8_t *background)
{
    struct jpeg_compress_struct *jpeg = &self->jpeg;
    JSAMPARRAY room = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE,
                                              (JDIMENSION)weir_shape_stride(shape), ROWS_AT_ONCE);
    while (jpeg->next_scanline < shape->height) {
        JSAMPROW rows[ROWS_AT_ONCE];
        JDIMENSION count = 0;
        for (; count < ROWS_AT_ONCE && jpeg->next_scanline + count < shape->height; count++)
            rows[count] = (JSAMPROW)row_as(image, jpeg->next_scanline + count, shape, background,
                                           room[count]);
        jpeg_write_scanlines(jpeg, rows, count);
    }
    jpeg_finish_compress(jpeg);
}

static weir_status attempt(encoder *self, const weir_item *image, const weir_encoding *settings)
{
    if (setjmp(self->trap.escape))
        return WEIR_FAILED;
    struct jpeg_compress_struct *jpeg = &self->jpeg;
    weir_shape shape = stored_shape(weir_item_shape(image), settings->background);
    jpeg_create_compress(jpeg);
    jpeg->dest = &self->destination;
    configure(jpeg, &shape, settings);
    jpeg_start_compress(jpeg, TRUE);
    take_back_room(jpeg);
    segments_write(image, shape.channels, settings->metadata, &self->output);
    offer_room(jpeg);
    if (!self->visit && (settings->progressive || !HAS_AVX512())) {
        compress(self, image, &shape, settings->background);
        return WEIR_OK;
    }
    jpeg_write_scanlines(jpeg, NULL, 0); /* the rest of the header waits for this call */
    take_back_room(jpeg);
    if (self->visit)
        return self->visit(self->user, jpeg) ? WEIR_OK : WEIR_DROPPED;
    if (HAS_AVX512()) /* again, so that a build without it drops the call */
        avx512_encode(jpeg, image, settings->background, &self->output);
    return WEIR_OK;
}

static weir_status run(encoder *self, const weir_item *image, const weir_encoding *settings,
                       weir_error *error)
{
    if (check_sides(image, "JPEG", JPEG_MAX_DIMENSION, error) != WEIR_OK)
        return WEIR_FAILED;
    self->destination = (struct jpeg_destination_mgr){.init_destination = offer_room,
                                                      .empty_output_buffer = grow_output,
                                                      .term_destination = take_back_room};
    self->jpeg.err = trap_set(&self->trap, error);
    weir_status status = attempt(self, image, settings);
    jpeg_destroy_compress(&self->jpeg);
    return status;
}

weir_status jpeg_encode(const weir_item *image, const weir_encoding *settings, weir_item *file,
                        weir_error *error)
{
    encoder self = {0};
    weir_status status = run(&self, image, settings, error);
    return output_finish(&self.output, status, file, error);
}

bool jpeg_write_header(const weir_item *image, const weir_encoding *settings, output *header,
                       encoder_visitor visit, void *user)
{
    weir_error ignored;
    encoder self = {.visit = visit, .user = user};
    bool written = !settings->progressive && run(&self, image, settings, &ignored) == WEIR_OK;
    *header = self.output;
    return written;
}
