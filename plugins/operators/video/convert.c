/* Between FFmpeg's frames and images. */
#include <stdlib.h>

#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

#include "../../codecs/common/picture.h"
#include "video.h"

enum {
    FLAGS = SWS_BILINEAR | SWS_ACCURATE_RND | SWS_BITEXACT | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP
};

typedef struct scaler {
    struct scaler *next;
    struct SwsContext *context;
    int setting[8]; /* that it was made for */
} scaler;

void converter_init(converter *self)
{
    pthread_mutex_init(&self->lock, NULL);
}

void converter_free(converter *self)
{
    for (scaler *first; (first = self->idle); free(first)) {
        self->idle = first->next;
        sws_freeContext(first->context);
    }
    pthread_mutex_destroy(&self->lock);
}

static bool is_rgb(int format)
{
    return av_pix_fmt_desc_get(format)->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL);
}

static bool is_full_range(const AVFrame *frame)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    bool usually = layout->nb_components < 3 || strncmp(layout->name, "yuvj", 4) == 0;
    return is_rgb(frame->format) || frame->color_range == AVCOL_RANGE_JPEG ||
           (usually && frame->color_range != AVCOL_RANGE_MPEG);
}

static bool set_up(scaler *self, const AVFrame *from, const AVFrame *to)
{
    const int setting[] = {to->width,           to->height,       from->format,
                           to->format,          from->colorspace, to->colorspace,
                           is_full_range(from), is_full_range(to)};
    if (self->context && memcmp(self->setting, setting, sizeof setting) == 0)
        return true;
    memcpy(self->setting, setting, sizeof setting);
    sws_freeContext(self->context);
    self->context = sws_getContext(to->width, to->height, from->format, to->width, to->height,
                                   to->format, FLAGS, NULL, NULL, NULL);
    const int *matrix = sws_getCoefficients((is_rgb(to->format) ? from : to)->colorspace);
    if (self->context)
        sws_setColorspaceDetails(self->context, matrix, is_full_range(from), matrix,
                                 is_full_range(to), 0, 1 << 16, 1 << 16);
    return self->context;
}

/* `to` has its size, its format and its memory. */
static weir_status convert(converter *self, const AVFrame *from, AVFrame *to, weir_error *error)
{
    pthread_mutex_lock(&self->lock);
    scaler *own = self->idle;
    self->idle = own ? own->next : NULL;
    pthread_mutex_unlock(&self->lock);
    if (!own && !(own = calloc(1, sizeof *own)))
        return weir_no_memory(error);
    bool done = set_up(own, from, to) &&
                sws_scale(own->context, (const uint8_t *const *)from->data, from->linesize, 0,
                          to->height, to->data, to->linesize) > 0;
    pthread_mutex_lock(&self->lock);
    own->next = self->idle;
    self->idle = own;
    pthread_mutex_unlock(&self->lock);
    return done ? WEIR_OK
                : weir_fail(error, WEIR_FAILED, "FFmpeg cannot convert %s to %s",
                            av_get_pix_fmt_name(from->format), av_get_pix_fmt_name(to->format));
}

/* With its memory, whose rows have the slack that swscale needs. NULL when out of memory. */
static AVFrame *new_frame(uint32_t width, uint32_t height, int format)
{
    AVFrame *frame = av_frame_alloc();
    if (frame) {
        frame->width = (int)width;
        frame->height = (int)height;
        frame->format = format;
    }
    if (frame && av_frame_get_buffer(frame, 0) < 0)
        av_frame_free(&frame);
    return frame;
}

static int format_for(const weir_shape *shape)
{
    static const int formats[][4] = {
        {AV_PIX_FMT_GRAY8, AV_PIX_FMT_YA8, AV_PIX_FMT_RGB24, AV_PIX_FMT_RGBA},
        {AV_PIX_FMT_GRAY16, AV_PIX_FMT_YA16, AV_PIX_FMT_RGB48, AV_PIX_FMT_RGBA64},
    };
    return formats[shape->sample != WEIR_U8][shape->channels - 1];
}

weir_status frame_to_image(converter *self, const AVFrame *frame, int orientation, weir_item *image,
                           weir_error *error)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    weir_shape stored = weir_image_shape((uint32_t)frame->width, (uint32_t)frame->height,
                                         layout->flags & AV_PIX_FMT_FLAG_ALPHA ? 4 : 3,
                                         layout->comp[0].depth > 8 ? WEIR_U16 : WEIR_U8);
    weir_shape upright = orient_shape(stored, orientation);
    uint8_t *pixels = weir_item_allocate(image, &upright, error);
    if (!pixels)
        return error->status;
    AVFrame *rgb = new_frame(stored.width, stored.height, format_for(&stored));
    weir_status status = rgb ? convert(self, frame, rgb, error) : weir_no_memory(error);
    for (uint32_t y = 0; rgb && status == WEIR_OK && y < stored.height; y++)
        orient_run(rgb->data[0] + (size_t)y * (size_t)rgb->linesize[0], 0, y, stored.width,
                   orientation, &upright, pixels);
    av_frame_free(&rgb);
    return status;
}

/* Where the format has no alpha, white shows through. */
static AVFrame *rgb_of(const weir_item *image, bool keeps_alpha)
{
    static const uint8_t white[] = {UINT8_MAX, UINT8_MAX, UINT8_MAX};
    weir_shape taken = *weir_item_shape(image);
    bool flattens = taken.channels % 2 == 0 && !keeps_alpha;
    taken.channels = flattens ? 3 : taken.channels;
    taken.sample = flattens || taken.sample == WEIR_U8 ? WEIR_U8 : WEIR_U16;
    AVFrame *rgb = new_frame(taken.width, taken.height, format_for(&taken));
    for (uint32_t y = 0; rgb && y < taken.height; y++) {
        uint8_t *to = rgb->data[0] + (size_t)y * (size_t)rgb->linesize[0];
        memmove(to, row_as(image, y, &taken, white, to), weir_shape_stride(&taken));
    }
    return rgb;
}

weir_status image_to_frame(converter *self, const weir_item *image, int format, AVFrame **frame,
                           weir_error *error)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(format);
    const weir_shape *shape = weir_item_shape(image);
    uint32_t width = shape->width >> layout->log2_chroma_w << layout->log2_chroma_w;
    uint32_t height = shape->height >> layout->log2_chroma_h << layout->log2_chroma_h;
    if (av_image_check_size(width, height, 0, NULL) < 0)
        return weir_fail(error, WEIR_FAILED, "a frame of %s cannot be %ux%u", layout->name,
                         shape->width, shape->height);
    AVFrame *rgb = rgb_of(image, layout->flags & AV_PIX_FMT_FLAG_ALPHA);
    AVFrame *made = new_frame(width, height, format);
    if (made) { /* what a player assumes of a video that does not say */
        made->colorspace = is_rgb(format)                         ? AVCOL_SPC_RGB
                           : height > 576 && !is_full_range(made) ? AVCOL_SPC_BT709
                                                                  : AVCOL_SPC_SMPTE170M;
        made->color_range = is_full_range(made) ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    }
    weir_status status = rgb && made ? convert(self, rgb, made, error) : weir_no_memory(error);
    av_frame_free(&rgb);
    if (status != WEIR_OK)
        av_frame_free(&made);
    *frame = made;
    return status;
}
