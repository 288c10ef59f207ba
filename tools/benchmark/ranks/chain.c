/* chain.ini by hand, for JPEG files of one size. A batch is one picture, after its two sides. */
#include "relay.h"

#include <jpeglib.h>

#include "ranks_chain.cl.h"

enum {
    HEAD = 128,         /* bytes before the pixels */
    CPU_PIXELS = 16384, /* for each work-group; as in the kernel */
    GPU_PIXELS = 1024,
    QUALITY = 90
};

typedef struct codecs {
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct in;
    struct jpeg_compress_struct out;
    JSAMPROW rows[JPEG_MAX_DIMENSION];
    cl_kernel kernel;
    size_t room;
    unsigned char file[];
} codecs;

const char kernels[] = ranks_chain_cl;
const int files_to_a_batch = 1;

size_t room_for(const unsigned char *file, size_t size)
{
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct in = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&in);
    jpeg_mem_src(&in, file, size);
    jpeg_read_header(&in, TRUE);
    size_t pixels = (size_t)in.image_width * in.image_height;
    jpeg_destroy_decompress(&in);
    return HEAD + 3 * (pixels + CPU_PIXELS);
}

void open_lane(lane *lane, size_t room)
{
    codecs *self = lane->own = calloc(1, sizeof *self + room);
    if (!self)
        die("out of memory");
    self->room = room;
    self->in.err = self->out.err = jpeg_std_error(&self->errors);
    jpeg_create_decompress(&self->in);
    jpeg_create_compress(&self->out);
    self->kernel = new_kernel(&lane->device, "hundred_stages", (cl_mem[]){NULL});
}

static void find_rows(codecs *self, const array *batch)
{
    const uint32_t *sides = batch->host;
    if (HEAD + 3 * ((size_t)sides[0] * sides[1] + CPU_PIXELS) > self->room)
        die("the pictures differ in size");
    for (size_t y = 0; y < sides[1]; y++)
        self->rows[y] = (unsigned char *)batch->host + HEAD + y * 3 * sides[0];
}

static size_t tone(lane *lane, const array *batch)
{
    const codecs *self = lane->own;
    const uint32_t *sides = batch->host;
    size_t pixels = (size_t)sides[0] * sides[1],
           step = lane->device.is_cpu ? CPU_PIXELS : GPU_PIXELS;
    upload(&lane->device, *batch);
    check(clSetKernelArg(self->kernel, 0, sizeof(cl_mem), &batch->memory));
    launch(&lane->device, self->kernel, (pixels + step - 1) / step, 1);
    download(&lane->device, *batch);
    return HEAD + 3 * pixels;
}

size_t first_half(lane *lane, array *batch, char *const *names, int count)
{
    (void)count;
    codecs *self = lane->own;
    struct jpeg_decompress_struct *in = &self->in;
    jpeg_mem_src(in, self->file, load(*names, self->file, self->room));
    jpeg_read_header(in, TRUE);
    in->out_color_space = JCS_RGB;
    jpeg_start_decompress(in);
    memcpy(batch->host, (uint32_t[]){in->output_width, in->output_height}, 2 * sizeof(uint32_t));
    find_rows(self, batch);
    for (JDIMENSION y = 0; y < in->output_height;)
        y += jpeg_read_scanlines(in, self->rows + y, in->output_height - y);
    jpeg_finish_decompress(in);
    return tone(lane, batch);
}

size_t second_half(lane *lane, array *batch, size_t bytes)
{
    (void)bytes;
    codecs *self = lane->own;
    struct jpeg_compress_struct *out = &self->out;
    const uint32_t *sides = batch->host;
    tone(lane, batch);
    find_rows(self, batch);
    unsigned long size = self->room;
    unsigned char *file = self->file;
    jpeg_mem_dest(out, &file, &size);
    out->image_width = sides[0];
    out->image_height = sides[1];
    out->input_components = 3;
    out->in_color_space = JCS_RGB;
    jpeg_set_defaults(out);
    jpeg_set_quality(out, QUALITY, TRUE);
    jpeg_start_compress(out, TRUE);
    jpeg_write_scanlines(out, self->rows, out->image_height);
    jpeg_finish_compress(out);
    memcpy(batch->host, self->file, size);
    return size;
}
