/* What the files of the video plugin share. */
#ifndef VIDEO_VIDEO_H
#define VIDEO_VIDEO_H

#include <pthread.h>

#include <libavutil/dict.h>
#include <libavutil/error.h>
#include <libavutil/frame.h>

#include <weir/operator.h>

#define OPTION "option."

/* video.c. Returns `status`, with "cannot DOING NAME" and FFmpeg's cause. */
weir_status av_fail(weir_error *error, weir_status status, int code, const char *doing,
                    const char *name);
/* The keys of the family OPTION. */
AVDictionary *options_of(const weir_stage *stage);
/* Frees them, after FFmpeg has taken out those that it knows. */
weir_status refuse_unused(const weir_stage *stage, AVDictionary **options, weir_error *error);

/* convert.c. Between FFmpeg's frames and images, on any thread. A scaler is slow to set up, so idle
 * ones are kept. */
typedef struct converter {
    pthread_mutex_t lock;
    struct scaler *idle;
} converter;

void converter_init(converter *self);
void converter_free(converter *self);
/* Gives the item its payload, turned upright by an orientation of EXIF's. */
weir_status frame_to_image(converter *self, const AVFrame *frame, int orientation, weir_item *image,
                           weir_error *error);
/* Cuts off a last row or column that the format's colour planes could not cover. */
weir_status image_to_frame(converter *self, const weir_item *image, int format, AVFrame **frame,
                           weir_error *error);

#endif
