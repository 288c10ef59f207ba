/* The TIFF codec. */
#include "codec.h"

static const weir_codec tiff = {
    .size = sizeof(weir_codec),
    .name = "tiff",
    .extensions = "tif,tiff",
    .signatures = "49492a00,4d4d002a,49492b00,4d4d002b",
    .probe = tiff_probe,
    .decode = tiff_decode,
    .encode = tiff_encode,
};

WEIR_PLUGIN(.codecs = WEIR_CODECS(&tiff));
