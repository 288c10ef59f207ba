/* The source for a video file or a camera. It decodes, and the workers convert to RGB. */
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

#include <libavcodec/avcodec.h>
#include <libavdevice/avdevice.h>
#include <libavformat/avformat.h>
#include <libavutil/display.h>
#include <libavutil/imgutils.h>

#include "../common/frames.h"
#include "../files/paths.h"
#include "video.h"

static const weir_param params[] = {
    {"path", WEIR_PATH, "A file, a device or a URL to read instead of the run's input",
     .incidental = true},
    {"format", WEIR_TEXT, "FFmpeg's name for the container or the kind of device, such as v4l2",
     .fallback = NULL},
    {OPTION, WEIR_TEXT, "An option of that, such as option.video_size", .fallback = NULL},
    {"max_pixels", WEIR_INT, "Refuse a frame that has more", .fallback = "100000000", .min = 1,
     .max = INT32_MAX, .incidental = true},
    {"drop", WEIR_BOOL, "Drop frames that come faster than they are done", .fallback = "no",
     .incidental = true},
    {0},
};

typedef struct player {
    weir_stage *stage;
    const char *name;
    bool is_file, is_live;
    struct stat file;
    AVFormatContext *container;
    AVCodecContext *decoder;
    AVStream *stream;
    int orientation;
    converter converter;
    frame_source frames;
    uint64_t frame_count; /* 0 if it is not known */
    uint64_t first_wanted;
} player;

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    (void)error;
    player *self = weir_stage_state(stage);
    self->stage = stage;
    converter_init(&self->converter);
    return WEIR_OK;
}

static void release(weir_stage *stage)
{
    player *self = weir_stage_state(stage);
    avcodec_free_context(&self->decoder);
    avformat_close_input(&self->container);
    converter_free(&self->converter);
}

static weir_status choose_input(player *self, weir_error *error)
{
    const weir_request *request = weir_stage_request(self->stage);
    const char *own = weir_key_text(self->stage, "path");
    if (own && (!request->input_count || request->source_count > 1))
        self->name = exists(own) ? own : weir_key_as_written(self->stage, "path");
    else if (request->input_count == 1)
        self->name = request->inputs[0];
    if (!self->name) {
        weir_fail(error, WEIR_INVALID, "[%s] reads one video; name a file or a camera",
                  weir_stage_name(self->stage));
        return WEIR_INVALID;
    }
    self->is_file = stat(self->name, &self->file) == 0 && !S_ISCHR(self->file.st_mode);
    self->is_live = !self->is_file || !S_ISREG(self->file.st_mode);
    return WEIR_OK;
}

static int is_stopping(void *stage)
{
    return weir_stage_stopping(stage);
}

/* A name is a file's, whatever colons it has, unless it can only be a device or a URL. */
static weir_status open_container(player *self, weir_error *error)
{
    const char *kind = weir_key_text(self->stage, "format");
    if (!kind && S_ISCHR(self->file.st_mode))
        kind = "v4l2";
    const AVInputFormat *format = kind ? av_find_input_format(kind) : NULL;
    if (kind && !format)
        return weir_key_error(self->stage, "format", error, "has a format that FFmpeg lacks: %s",
                              kind);
    bool as_it_is =
        (format && format->flags & AVFMT_NOFILE) || (!self->is_file && strstr(self->name, "://"));
    bool standard = strcmp(self->name, "-") == 0;
    char url[PATH_MAX + 8];
    snprintf(url, sizeof url, "%s%s",
             as_it_is   ? ""
             : standard ? "pipe:"
                        : "file:",
             standard ? "0" : self->name);
    if (!(self->container = avformat_alloc_context()))
        return weir_no_memory(error);
    self->container->interrupt_callback = (AVIOInterruptCB){is_stopping, self->stage};
    AVDictionary *options = options_of(self->stage);
    int code = avformat_open_input(&self->container, url, format, &options);
    if (code < 0 || (code = avformat_find_stream_info(self->container, NULL)) < 0) {
        av_dict_free(&options);
        return av_fail(error, as_it_is ? WEIR_FATAL : WEIR_INVALID, code, "read", self->name);
    }
    weir_stage_declare(self->stage, as_it_is ? WEIR_ENDLESS : self->is_live ? WEIR_LIVE : 0);
    return refuse_unused(self->stage, &options, error);
}

/* As EXIF numbers it. */
static int orientation_of(const AVStream *stream)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    const AVPacketSideData *found =
        av_packet_side_data_get(stream->codecpar->coded_side_data,
                                stream->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    const void *matrix = found ? found->data : NULL;
#else
    const void *matrix = av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
    double degrees = matrix ? av_display_rotation_get(matrix) : 0; /* to the left */
    return (int[]){1, 8, 3, 6}[isnan(degrees) ? 0 : lround(degrees / 90) & 3];
}

static weir_ratio ratio_of(AVRational ratio)
{
    return ratio.num > 0 && ratio.den > 0 ? (weir_ratio){(uint32_t)ratio.num, (uint32_t)ratio.den}
                                          : (weir_ratio){0};
}

static weir_status open_decoder(player *self, weir_error *error)
{
    const AVCodec *codec;
    int code = av_find_best_stream(self->container, AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0);
    if (code < 0)
        return av_fail(error, WEIR_INVALID, code, "find a video in", self->name);
    self->stream = self->container->streams[code];
    self->frame_count = (uint64_t)FFMAX(self->stream->nb_frames, 0);
    if (!(self->decoder = avcodec_alloc_context3(codec)))
        return weir_no_memory(error);
    code = avcodec_parameters_to_context(self->decoder, self->stream->codecpar);
    self->decoder->pkt_timebase = self->stream->time_base;
    self->decoder->max_pixels = weir_key_int(self->stage, "max_pixels");
    self->decoder->thread_count = 0;
    if (self->is_live) /* a thread for each frame would hold as many back */
        self->decoder->thread_type = FF_THREAD_SLICE;
    if (code < 0 || (code = avcodec_open2(self->decoder, codec, NULL)) < 0)
        return av_fail(error, WEIR_INVALID, code, "decode", self->name);

    self->orientation = orientation_of(self->stream);
    AVRational aspect = av_guess_sample_aspect_ratio(self->container, self->stream, NULL);
    self->frames = (frame_source){self->stage, self->is_live ? "frame" : base_name(self->name),
                                  self->name, .may_drop = weir_key_bool(self->stage, "drop")};
    self->frames.timing = (weir_timing){
        .unit = ratio_of(self->stream->time_base),
        .rate = ratio_of(av_guess_frame_rate(self->container, self->stream, NULL)),
        .aspect = ratio_of(self->orientation > 4 ? av_inv_q(aspect) : aspect),
    };
    return WEIR_OK;
}

static weir_status open_source(weir_stage *stage, weir_error *error)
{
    player *self = weir_stage_state(stage);
    av_log_set_level(AV_LOG_FATAL);
    avdevice_register_all();
    weir_status status = choose_input(self, error);
    if (status == WEIR_OK)
        status = open_container(self, error);
    if (status == WEIR_OK && !self->is_live) {
        weir_stamp stamp = stamp_from(&self->file);
        weir_stage_depends_on(stage, base_name(self->name), strlen(base_name(self->name)));
        weir_stage_depends_on(stage, &stamp, sizeof stamp);
    }
    return status == WEIR_OK ? open_decoder(self, error) : status;
}

static weir_status restore(weir_stage *stage, const weir_value *state, weir_error *error)
{
    (void)error;
    player *self = weir_stage_state(stage);
    self->first_wanted = weir_as_text(state) ? strtoull(weir_as_text(state), NULL, 10) : 0;
    return WEIR_OK;
}

static void free_frame(void *frame)
{
    av_frame_free(&(AVFrame *){frame});
}

/* Until it is loaded, an item's payload is its AVFrame, under the size of the planes. */
static weir_status carry(const player *self, const AVFrame *frame, weir_item *item,
                         weir_error *error)
{
    char position[32];
    int length = snprintf(position, sizeof position, "%" PRIu64, self->frames.number);
    if (!self->is_live && !weir_item_attach(item, WEIR_POSITION, position, (size_t)length + 1))
        return weir_no_memory(error);
    if (!frame)
        return WEIR_FAILED;
    AVFrame *own = av_frame_clone(frame);
    if (!own)
        return weir_no_memory(error);
    weir_shape shape = weir_bytes_shape(
        (uint64_t)FFMAX(av_image_get_buffer_size(own->format, own->width, own->height, 1), 1));
    return weir_item_wrap(item, &shape, own, free_frame, own, error);
}

/* With no frame, one that has failed for the cause in `error`. */
static weir_status emit(player *self, const AVFrame *frame, weir_emitter *out, weir_error *error)
{
    weir_timing *timing = &self->frames.timing;
    if (frame && frame->best_effort_timestamp != AV_NOPTS_VALUE)
        timing->time = frame->best_effort_timestamp;
    else if (self->frames.number && timing->rate.below)
        timing->time += av_rescale_q(1, av_make_q((int)timing->rate.below, (int)timing->rate.above),
                                     self->stream->time_base);
    if (self->frames.number < self->first_wanted) {
        self->frames.number++;
        return weir_stage_stopping(self->stage) ? WEIR_END : WEIR_OK;
    }
    weir_item *item = frame_new(&self->frames, "png");
    weir_status status = item ? carry(self, frame, item, error) : weir_no_memory(error);
    return frame_emit(&self->frames, out, item, status, error);
}

/* No packet means that there are no more. */
static weir_status decode(player *self, const AVPacket *packet, AVFrame *frame, weir_emitter *out,
                          weir_error *error)
{
    weir_status status = WEIR_OK;
    int code = avcodec_send_packet(self->decoder, packet);
    for (int faults = 0; status == WEIR_OK && faults < 64;) {
        if (code < 0) {
            faults++;
            av_fail(error, WEIR_FAILED, code, "decode", "it");
            status = emit(self, NULL, out, error);
        }
        code = avcodec_receive_frame(self->decoder, frame);
        if (code == AVERROR(EAGAIN) || code == AVERROR_EOF)
            break;
        if (code >= 0 && status == WEIR_OK)
            status = emit(self, frame, out, error);
    }
    return status;
}

static weir_status play(player *self, AVPacket *packet, AVFrame *frame, weir_emitter *out,
                        weir_error *error)
{
    weir_status status = WEIR_OK;
    int code = 0;
    while (status == WEIR_OK && (code = av_read_frame(self->container, packet)) >= 0) {
        if (packet->stream_index == self->stream->index)
            status = decode(self, packet, frame, out, error);
        av_packet_unref(packet);
    }
    if (status == WEIR_OK)
        status =
            weir_stage_stopping(self->stage) ? WEIR_END : decode(self, NULL, frame, out, error);
    if (status != WEIR_OK || code == AVERROR_EOF)
        return status;
    av_fail(error, self->is_live ? WEIR_FATAL : WEIR_FAILED, code, "read on in", self->name);
    return self->is_live ? WEIR_FATAL : emit(self, NULL, out, error);
}

static weir_status produce(weir_stage *stage, weir_emitter *out, weir_error *error)
{
    AVPacket *packet = av_packet_alloc();
    AVFrame *frame = av_frame_alloc();
    weir_status status = packet && frame ? play(weir_stage_state(stage), packet, frame, out, error)
                                         : weir_no_memory(error);
    av_packet_free(&packet);
    av_frame_free(&frame);
    return status;
}

static weir_status load(weir_stage *stage, weir_item *item, weir_error *error)
{
    player *self = weir_stage_state(stage);
    weir_item *keeper = weir_item_copy(item);
    weir_status status = keeper ? frame_to_image(&self->converter, weir_item_data(keeper),
                                                 self->orientation, item, error)
                                : weir_no_memory(error);
    weir_item_free(keeper);
    return status;
}

static uint64_t count(weir_stage *stage)
{
    const player *self = weir_stage_state(stage);
    return self->frame_count - FFMIN(self->first_wanted, self->frame_count);
}

static bool owns(weir_stage *stage, const char *path)
{
    const player *self = weir_stage_state(stage);
    struct stat status;
    return self->is_file && stat(path, &status) == 0 && same_file(&status, &self->file);
}

const weir_operator weir_video = {
    .size = sizeof(weir_operator),
    .name = "video",
    .help = "Read the frames of a video file or a camera, through FFmpeg's libraries\n"
            "Each is turned upright, and has the fields frame and time. In a stage that is neither "
            "the first nor named by a from, this means video_sink.",
    .params = WEIR_PARAMS(params),
    .source = {.produce = produce, .load = load, .count = count, .owns = owns},
    .state_size = sizeof(player),
    .prepare = prepare,
    .open = open_source,
    .release = release,
    .restore = restore,
    .sink_name = "video_sink",
};
