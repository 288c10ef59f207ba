/* The JPEG codec, and how it catches libjpeg's errors. */
#include "jpeg.h"

void trap_spring(j_common_ptr codec)
{
    trap *self = (trap *)codec->err;
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message);
    weir_fail(self->error, WEIR_FAILED, "%s", message);
    longjmp(self->escape, 1);
}

static void stay_silent(j_common_ptr codec)
{
    (void)codec;
}

struct jpeg_error_mgr *trap_set(trap *trap, weir_error *error)
{
    jpeg_std_error(&trap->manager);
    trap->manager.error_exit = trap_spring;
    trap->manager.output_message = stay_silent;
    trap->error = error;
    return &trap->manager;
}

static const weir_codec jpeg = {
    .size = sizeof(weir_codec),
    .name = "jpeg",
    .extensions = "jpg,jpeg,jpe,jfif,mpo",
    .signatures = "ffd8ff",
    .probe = jpeg_probe,
    .decode = jpeg_decode,
    .encode = jpeg_encode,
};

WEIR_PLUGIN(.codecs = WEIR_CODECS(&jpeg));
