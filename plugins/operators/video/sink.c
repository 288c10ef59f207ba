/* The sink for a video file. The workers convert from RGB, and frames are encoded in order. */
#include <unistd.h>

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>

#include "../files/naming.h"
#include "../files/publish.h"
#include "../files/twins.h"
#include "video.h"

static const weir_param params[] = {
    {"path", WEIR_TEXT, "A file inside OUT, unless OUT is the file", .fallback = "video.mp4"},
    {"format", WEIR_TEXT, "FFmpeg's name for the container, unless the extension says it",
     .fallback = NULL},
    {"codec", WEIR_TEXT, "FFmpeg's name for the encoder; otherwise the container's usual one",
     .fallback = NULL},
    {"pixels", WEIR_TEXT, "FFmpeg's name for the pixel format; otherwise yuv420p, or the nearest",
     .fallback = NULL},
    {"rate", WEIR_FLOAT, "Frames a second, for images that come with no time", .fallback = "25",
     .min = 0.001, .max = 1000},
    {OPTION, WEIR_TEXT, "An option of the encoder or the container, such as option.crf",
     .fallback = NULL},
    {0},
};

typedef struct recorder {
    weir_stage *stage;
    path name; /* empty for standard output */
    const AVOutputFormat *format;
    const AVCodec *codec;
    int pixels;
    converter converter;
    publisher publisher;
    weir_item *label; /* stands for the video where an output is said to be an input's */
    bool unwanted;

    /* From the first frame on. */
    draft *draft;
    AVFormatContext *container;
    AVCodecContext *encoder;
    AVPacket *packet;
    uint64_t frames;
    int64_t step, last_time; /* in the encoder's units */
} recorder;

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    recorder *self = weir_stage_state(stage);
    self->stage = stage;
    converter_init(&self->converter);
    const char *name = weir_key_text(stage, "path"), *fault = template_fault(name);
    return fault ? weir_key_error(stage, "path", error, "has a path that %s", fault)
                 : twins_check(stage, name, false, error);
}

static void release(weir_stage *stage)
{
    recorder *self = weir_stage_state(stage);
    av_packet_free(&self->packet);
    avcodec_free_context(&self->encoder);
    if (self->container)
        avio_closep(&self->container->pb);
    avformat_free_context(self->container);
    if (self->draft)
        draft_discard(self->draft);
    weir_item_free(self->label);
    converter_free(&self->converter);
}

static weir_status choose_name(recorder *self, weir_error *error)
{
    const weir_request *request = weir_stage_request(self->stage);
    const char *output = request->output, *format = weir_key_text(self->stage, "format");
    if (!output || !*output || request->resume)
        return weir_fail(error, WEIR_INVALID, "[%s] %s", weir_stage_name(self->stage),
                         request->resume ? "writes a video, which cannot be resumed or watched"
                                         : "needs a place to write; name one with -o");
    if (strcmp(output, "-") != 0) {
        path_join(&self->name, output);
        if (request->sink_count > 1 || is_folder(output) || !av_guess_format(NULL, output, NULL))
            path_resolve(&self->name, weir_key_text(self->stage, "path"));
    }
    self->format = format || !self->name.length
                       ? av_guess_format(format ? format : "matroska", NULL, NULL)
                       : av_guess_format(NULL, self->name.text, NULL);
    if (!self->format || self->format->flags & AVFMT_NOFILE)
        return weir_key_error(self->stage, "format", error, "knows of no container for %s",
                              format ? format : self->name.text);
    return WEIR_OK;
}

static const enum AVPixelFormat *formats_of(const AVCodec *codec)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
    const void *formats = NULL;
    avcodec_get_supported_config(NULL, codec, AV_CODEC_CONFIG_PIX_FORMAT, 0, &formats, NULL);
    return formats;
#else
    return codec->pix_fmts;
#endif
}

static weir_status choose_codec(recorder *self, weir_error *error)
{
    const char *codec = weir_key_text(self->stage, "codec");
    const char *pixels = weir_key_text(self->stage, "pixels");
    self->codec = codec ? avcodec_find_encoder_by_name(codec)
                        : avcodec_find_encoder(self->format->video_codec);
    if (!self->codec || self->codec->type != AVMEDIA_TYPE_VIDEO)
        return weir_key_error(self->stage, "codec", error, "finds no video encoder for %s",
                              codec ? codec : self->format->name);
    self->pixels = pixels                                 ? av_get_pix_fmt(pixels)
                   : self->codec->id == AV_CODEC_ID_MJPEG ? AV_PIX_FMT_YUVJ420P
                                                          : AV_PIX_FMT_YUV420P;
    if (self->pixels == AV_PIX_FMT_NONE)
        return weir_key_error(self->stage, "pixels", error, "knows of no pixel format %s", pixels);
    if (!pixels && formats_of(self->codec))
        self->pixels =
            avcodec_find_best_pix_fmt_of_list(formats_of(self->codec), self->pixels, 0, NULL);
    return WEIR_OK;
}

static weir_status open_sink(weir_stage *stage, weir_error *error)
{
    recorder *self = weir_stage_state(stage);
    av_log_set_level(AV_LOG_FATAL);
    self->label = weir_item_new(weir_stage_engine(stage), weir_stage_name(stage));
    if (!self->label || !publisher_open(&self->publisher, stage))
        return weir_no_memory(error);
    weir_status status = choose_name(self, error);
    if (status == WEIR_OK)
        status = choose_codec(self, error);
    if (status == WEIR_OK && self->name.length)
        status = foresee(&self->publisher, self->name.text, self->label, error);
    self->unwanted = status == WEIR_DROPPED;
    return self->unwanted ? WEIR_OK : status == WEIR_FAILED ? WEIR_INVALID : status;
}

static weir_status screen(weir_stage *stage, const weir_item *item, weir_error *error)
{
    (void)item, (void)error;
    const recorder *self = weir_stage_state(stage);
    return self->unwanted ? WEIR_DROPPED : WEIR_OK;
}

static weir_status convert(weir_stage *stage, const weir_item *image, void **draft,
                           weir_error *error)
{
    recorder *self = weir_stage_state(stage);
    AVFrame *frame = NULL;
    weir_status status = self->unwanted
                             ? WEIR_DROPPED
                             : image_to_frame(&self->converter, image, self->pixels, &frame, error);
    *draft = frame;
    return status;
}

static void discard(weir_stage *stage, void *draft)
{
    (void)stage;
    av_frame_free(&(AVFrame *){draft});
}

static weir_status trouble(const recorder *self, int code, weir_error *error)
{
    return av_fail(error, WEIR_FATAL, code, "write",
                   self->name.length ? self->name.text : "to standard output");
}

static AVRational rational_of(weir_ratio ratio, AVRational otherwise)
{
    return ratio.below ? av_make_q((int)ratio.above, (int)ratio.below) : otherwise;
}

/* Some formats take any time for a frame; others only count frames, or have a coarse clock. */
static void set_up_encoder(recorder *self, const AVFrame *frame, const weir_timing *timing)
{
    AVCodecContext *encoder = self->encoder;
    encoder->width = frame->width;
    encoder->height = frame->height;
    encoder->pix_fmt = frame->format;
    encoder->colorspace = frame->colorspace;
    encoder->color_range = frame->color_range;
    encoder->sample_aspect_ratio = rational_of(timing->aspect, av_make_q(0, 1));
    encoder->framerate =
        rational_of(timing->rate, av_d2q(weir_key_float(self->stage, "rate"), 30000));
    AVRational period = av_inv_q(encoder->framerate), unit = rational_of(timing->unit, period);
    enum AVCodecID id = self->codec->id;
    bool counts = strcmp(self->format->name, "avi") == 0 ||
                  strcmp(self->format->name, "yuv4mpegpipe") == 0 || id == AV_CODEC_ID_MPEG1VIDEO ||
                  id == AV_CODEC_ID_MPEG2VIDEO ||
                  (id == AV_CODEC_ID_MPEG4 && unit.den > UINT16_MAX);
    encoder->time_base = counts ? period : unit;
    encoder->thread_count = 0;
    if (self->format->flags & AVFMT_GLOBALHEADER)
        encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    self->step = FFMAX(av_rescale_q(1, period, encoder->time_base), 1);
}

static int open_container(recorder *self, AVDictionary **options)
{
    char url[PATH_MAX + 8];
    snprintf(url, sizeof url, "%s%s", self->draft ? "file:" : "pipe:1",
             self->draft ? self->draft->temporary : "");
    AVStream *stream = avformat_new_stream(self->container, NULL);
    if (!stream)
        return AVERROR(ENOMEM);
    stream->time_base = self->encoder->time_base;
    stream->avg_frame_rate = self->encoder->framerate;
    stream->sample_aspect_ratio = self->encoder->sample_aspect_ratio;
    self->container->url = av_strdup(url);
    int code = avcodec_parameters_from_context(stream->codecpar, self->encoder);
    if (code >= 0)
        code = avio_open(&self->container->pb, url, AVIO_FLAG_WRITE);
    return code < 0 ? code : avformat_write_header(self->container, options);
}

static weir_status start(recorder *self, const AVFrame *frame, const weir_timing *timing,
                         weir_error *error)
{
    int file = -1;
    if (self->name.length && draft_open(self->stage, self->name.text, &self->draft, &file, error))
        return error->status = WEIR_FATAL;
    if (file >= 0)
        close(file);
    avformat_alloc_output_context2(&self->container, self->format, NULL, NULL);
    if (!self->container || !(self->encoder = avcodec_alloc_context3(self->codec)) ||
        !(self->packet = av_packet_alloc()))
        return weir_no_memory(error);
    set_up_encoder(self, frame, timing);
    AVDictionary *options = options_of(self->stage);
    int opened = avcodec_open2(self->encoder, self->codec, &options);
    int code = opened < 0 ? opened : open_container(self, &options);
    if (code >= 0)
        return refuse_unused(self->stage, &options, error);
    av_dict_free(&options);
    return opened < 0 ? av_fail(error, WEIR_FATAL, code, "set up the encoder", self->codec->name)
                      : trouble(self, code, error);
}

/* No frame means that there are no more. */
static int encode(recorder *self, const AVFrame *frame)
{
    int code = avcodec_send_frame(self->encoder, frame);
    while (code >= 0 && (code = avcodec_receive_packet(self->encoder, self->packet)) >= 0) {
        self->packet->duration = self->packet->duration ? self->packet->duration : self->step;
        av_packet_rescale_ts(self->packet, self->encoder->time_base,
                             self->container->streams[0]->time_base);
        code = av_interleaved_write_frame(self->container, self->packet);
    }
    return code == AVERROR(EAGAIN) || code == AVERROR_EOF ? 0 : code;
}

static weir_status add_frame(recorder *self, AVFrame *frame, const weir_timing *timing,
                             weir_error *error)
{
    const AVCodecContext *encoder = self->encoder;
    if (frame->width != encoder->width || frame->height != encoder->height)
        return weir_fail(error, WEIR_FAILED, "it does not fit a video of %dx%d", encoder->width,
                         encoder->height);
    int64_t after_last = self->frames++ ? self->last_time + 1 : INT64_MIN;
    frame->pts = timing->unit.below
                     ? av_rescale_q(timing->time, rational_of(timing->unit, encoder->time_base),
                                    encoder->time_base)
                 : self->frames > 1 ? self->last_time + self->step
                                    : 0;
    frame->pts = self->last_time = FFMAX(frame->pts, after_last);
    int code = encode(self, frame);
    return code < 0 ? trouble(self, code, error) : WEIR_OK;
}

static weir_status commit(weir_stage *stage, const weir_item *item, void *draft, weir_error *error)
{
    recorder *self = weir_stage_state(stage);
    size_t size;
    const weir_timing *given = weir_item_attachment(item, WEIR_TIMING, &size);
    weir_timing timing = size >= sizeof *given ? *given : (weir_timing){0};
    weir_status status = self->container ? WEIR_OK : start(self, draft, &timing, error);
    if (status == WEIR_OK)
        status = add_frame(self, draft, &timing, error);
    discard(stage, draft);
    return status;
}

static weir_status mark(weir_stage *stage, const weir_marker *marker, weir_error *error)
{
    recorder *self = weir_stage_state(stage);
    if (marker->kind != WEIR_STREAM_END || !self->container)
        return WEIR_OK;
    int code;
    if ((code = encode(self, NULL)) < 0 || (code = av_write_trailer(self->container)) < 0 ||
        (code = avio_closep(&self->container->pb)) < 0)
        return trouble(self, code, error);
    return self->draft
               ? draft_publish(&self->publisher, self->draft, self->label, &(path){0}, error)
               : WEIR_OK;
}

const weir_operator weir_video_sink = {
    .size = sizeof(weir_operator),
    .name = "video_sink",
    .help = "Write images as the frames of a video file, through FFmpeg's libraries\n"
            "Below other stages, video means this. Frames keep their times; there is no sound. The "
            "file appears whole when the run ends or is stopped.",
    .params = WEIR_PARAMS(params),
    .sink =
        {.commit = commit, .draft = convert, .discard = discard, .mark = mark, .screen = screen},
    .state_size = sizeof(recorder),
    .prepare = prepare,
    .open = open_sink,
    .release = release,
};
