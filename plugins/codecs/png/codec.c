/* The PNG codec. */
#include "codec.h"

static const weir_codec png = {
    .size = sizeof(weir_codec),
    .name = "png",
    .extensions = "png,apng",
    .signatures = "89504e47",
    .probe = png_probe,
    .decode = png_decode,
    .encode = png_encode,
};

WEIR_PLUGIN(.codecs = WEIR_CODECS(&png));
