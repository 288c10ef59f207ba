/* The WebP codec. */
#include "codec.h"

static const weir_codec webp = {
    .size = sizeof(weir_codec),
    .name = "webp",
    .extensions = "webp",
    .signatures = "52494646????????57454250",
    .probe = webp_probe,
    .decode = webp_decode,
    .encode = webp_encode,
};

WEIR_PLUGIN(.codecs = WEIR_CODECS(&webp));
