/* The Y4M codec, for a file of one frame. `read` and `write` take streams apart and join them. */
#include "codec.h"

static const weir_codec y4m = {
    .size = sizeof(weir_codec),
    .name = "y4m",
    .extensions = "y4m",
    .signatures = "595556344d5045473220",
    .probe = y4m_probe,
    .decode = y4m_decode,
    .encode = y4m_encode,
};

WEIR_PLUGIN(.codecs = WEIR_CODECS(&y4m));
