/* From a frame's planes to RGB, with the colour planes enlarged bilinearly. */
#include <stdlib.h>

#include "codec.h"

typedef struct frame {
    y4m_header header;
    const uint8_t *planes;
} frame;

static weir_status find_frame(const weir_item *file, const weir_decoding *settings, frame *found,
                              weir_error *error)
{
    const char *data = weir_item_data(file), *end = data + weir_item_shape(file)->length;
    if (y4m_parse(data, (size_t)(end - data), &found->header, error) != WEIR_OK)
        return WEIR_FAILED;
    const char *line = data + found->header.size;
    const char *last = memchr(line, '\n', (size_t)(end - line));
    size_t size = y4m_frame_size(&found->header), left = last ? (size_t)(end - last - 1) : 0;
    if (!last || left < size || strncmp(line, "FRAME", 5) != 0) {
        weir_fail(error, WEIR_FAILED, "the video ends within a frame");
        return WEIR_FAILED;
    }
    found->planes = (const uint8_t *)last + 1;
    if (left / size > 1 && !settings->first_frame)
        return weir_fail(error, WEIR_FAILED, NOT_A_STILL);
    return WEIR_OK;
}

weir_status y4m_probe(const weir_item *file, const weir_decoding *settings, weir_header *header,
                      weir_error *error)
{
    frame frame;
    if (find_frame(file, settings, &frame, error) != WEIR_OK)
        return WEIR_FAILED;
    header->shape = weir_image_shape(frame.header.width, frame.header.height,
                                     frame.header.layout->has_color ? 3 : 1,
                                     frame.header.bits > 8 ? WEIR_U16 : WEIR_U8);
    return WEIR_OK;
}

static void read_row(const frame *frame, size_t first, size_t count, float *restrict row)
{
    const uint8_t *restrict from = frame->planes + (frame->header.bits > 8 ? 2 * first : first);
    if (frame->header.bits > 8)
        for (size_t x = 0; x < count; x++)
            row[x] = (float)(from[2 * x] | from[2 * x + 1] << 8);
    else
        for (size_t x = 0; x < count; x++)
            row[x] = from[x];
}

/* `narrow` has a sample to spare at each end. */
static void widen(float *restrict narrow, size_t count, bool centred, float *restrict wide)
{
    narrow[0] = narrow[1];
    narrow[count + 1] = narrow[count];
    float before = centred ? 0.25f : 0, after = centred ? 0.25f : 0.5f;
    for (size_t x = 0; x < count; x++) {
        wide[2 * x] = narrow[x + 1] + before * (narrow[x] - narrow[x + 1]);
        wide[2 * x + 1] = narrow[x + 1] + after * (narrow[x + 2] - narrow[x + 1]);
    }
}

/* Of plane 1 or 2, at full size. */
static void read_color_row(const frame *frame, size_t plane, size_t y, float *restrict room,
                           float *restrict row)
{
    const y4m_header *header = &frame->header;
    size_t width = y4m_color_width(header), height = y4m_color_height(header);
    size_t first = (size_t)header->width * header->height + (plane - 1) * width * height;
    size_t near = y >> header->layout->half_height;
    if (!header->layout->half_width) {
        read_row(frame, first + near * width, width, row);
        return;
    }
    read_row(frame, first + near * width, width, room + 1);
    if (header->layout->half_height) {
        size_t far = y % 2 ? MIN(near + 1, height - 1) : near - (near > 0);
        read_row(frame, first + far * width, width, row);
        for (size_t x = 0; x < width; x++)
            room[x + 1] += 0.25f * (row[x] - room[x + 1]);
    }
    widen(room, width, header->layout->centred, row);
}

static void to_rgb(const float *restrict luma, const float *restrict blue,
                   const float *restrict red, size_t width, levels levels, float white,
                   int32_t *restrict planes)
{
    float luma_scale = white / levels.luma_steps, color_scale = 2 * white / levels.color_steps;
    for (size_t x = 0; x < width; x++) {
        float gray = (luma[x] - levels.black) * luma_scale;
        float more_red = (red[x] - levels.neutral) * (color_scale * (1 - RED_SHARE));
        float more_blue = (blue[x] - levels.neutral) * (color_scale * (1 - BLUE_SHARE));
        float less_green =
            more_red * (RED_SHARE / GREEN_SHARE) + more_blue * (BLUE_SHARE / GREEN_SHARE);
        planes[x] = nearest_level(gray + more_red, white);
        planes[width + x] = nearest_level(gray - less_green, white);
        planes[2 * width + x] = nearest_level(gray + more_blue, white);
    }
}

static void interleave(const int32_t *restrict planes, const weir_shape *shape,
                       uint8_t *restrict row)
{
    size_t width = shape->width;
    if (shape->sample == WEIR_U8 && shape->channels == 3) {
        for (size_t x = 0; x < width; x++) {
            row[3 * x] = (uint8_t)planes[x];
            row[3 * x + 1] = (uint8_t)planes[width + x];
            row[3 * x + 2] = (uint8_t)planes[2 * width + x];
        }
        return;
    }
    for (size_t c = 0; c < shape->channels; c++)
        for (size_t x = 0; x < width; x++)
            set_level(row, x * shape->channels + c, shape->sample, (uint32_t)planes[c * width + x]);
}

/* `rows` are luma, the two colours and one to spare, each `span` long. */
ALSO_FOR_AVX2 static void decode_row(const frame *frame, size_t y, const weir_shape *shape,
                                     float *rows, size_t span, int32_t *planes, uint8_t *pixels)
{
    read_row(frame, y * shape->width, shape->width, rows);
    for (size_t plane = 1; plane < 3 && frame->header.layout->has_color; plane++)
        read_color_row(frame, plane, y, rows + 3 * span, rows + plane * span);
    to_rgb(rows, rows + span, rows + 2 * span, shape->width, levels_of(&frame->header),
           (float)white_of(shape->sample), planes);
    interleave(planes, shape, pixels + y * weir_shape_stride(shape));
}

weir_status y4m_decode(const weir_item *file, const weir_decoding *settings, weir_item *image,
                       void *pixels, weir_error *error)
{
    frame frame;
    if (find_frame(file, settings, &frame, error) != WEIR_OK)
        return WEIR_FAILED;
    const weir_shape *shape = weir_item_shape(image);
    size_t width = shape->width, span = width + 3;
    float *rows = calloc(4 * span, sizeof *rows);
    int32_t *planes = calloc(3 * width, sizeof *planes);
    bool ready = rows && planes &&
                 weir_item_attach(image, Y4M_HEADER, weir_item_data(file), frame.header.size);
    for (size_t x = span; ready && x < 3 * span; x++)
        rows[x] = levels_of(&frame.header).neutral;
    for (size_t y = 0; ready && y < shape->height; y++)
        decode_row(&frame, y, shape, rows, span, planes, pixels);
    free(rows);
    free(planes);
    return ready ? WEIR_OK : fail_for_room(image, error);
}
