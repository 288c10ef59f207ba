/* The PNG codec, and how it catches libpng's errors. */
#include "codec.h"

void png_on_error(png_structp png, png_const_charp message)
{
    weir_fail(png_get_error_ptr(png), WEIR_FAILED, "%s", message);
    png_longjmp(png, 1);
}

/* Warnings are about chunks that the picture does not depend on. */
void png_on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

void png_use_host_order(png_structp png)
{
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
}

static const weir_codec png = {
    .size = sizeof(weir_codec),
    .name = "png",
    .extensions = "png",
    .signatures = "89504e47",
    .probe = png_probe,
    .decode = png_decode,
    .encode = png_encode,
};

WEIR_PLUGIN(.codecs = WEIR_CODECS(&png));
