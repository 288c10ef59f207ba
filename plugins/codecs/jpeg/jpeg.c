/* The JPEG codec, and how it catches libjpeg's errors. */
#include "device.h"

#include "blocks.cl.h"
#include "bytes.cl.h"
#include "cosines.cl.h"
#include "gather.cl.h"
#include "layout.cl.h"
#include "paint.cl.h"
#include "pieces.cl.h"
#include "prefix.cl.h"
#include "scan.cl.h"
#include "slices.cl.h"
#include "stuff.cl.h"
#include "symbols.cl.h"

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
    .faster_devices = WEIR_GPU,
    .device_decode = jpeg_device_decode,
    .device_encode = jpeg_device_encode,
    .decode_kernels = scan_cl bytes_cl prefix_cl cosines_cl symbols_cl pieces_cl blocks_cl paint_cl,
    .encode_kernels = layout_cl bytes_cl prefix_cl cosines_cl gather_cl slices_cl stuff_cl,
};

WEIR_PLUGIN(.codecs = WEIR_CODECS(&jpeg));
