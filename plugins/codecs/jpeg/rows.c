/* Reading libjpeg's rows straight into a picture that needs no turning: all, or a part. */
#include "jpeg.h"

enum {
    ROWS_AT_ONCE = 16,
    MARGIN = 8, /* pixels; libjpeg takes the sides of a crop for those of the picture */
};

static void read_until(j_decompress_ptr jpeg, JDIMENSION end, size_t stride, uint8_t *pixels)
{
    while (jpeg->output_scanline < end) {
        JSAMPROW rows[ROWS_AT_ONCE];
        JDIMENSION count = 0;
        for (; count < ROWS_AT_ONCE && jpeg->output_scanline + count < end; count++)
            rows[count] = pixels + (jpeg->output_scanline + count) * stride;
        jpeg_read_scanlines(jpeg, rows, count);
    }
}

void rows_read_all(j_decompress_ptr jpeg, size_t stride, uint8_t *pixels)
{
    read_until(jpeg, jpeg->output_height, stride, pixels);
}

/* Earlier versions skip rows wrongly, and some later ones crop the rarer samplings wrongly. */
bool rows_may_crop(const struct jpeg_decompress_struct *jpeg, weir_region part)
{
    bool is_less = part.left || part.top || (JDIMENSION)part.right < jpeg->output_width ||
                   (JDIMENSION)part.bottom < jpeg->output_height;
    return LIBJPEG_TURBO_VERSION_NUMBER >= 2001000 && part.right && is_less &&
           jpeg->max_h_samp_factor <= 2 && jpeg->max_v_samp_factor <= 2;
}

void rows_read_part(j_decompress_ptr jpeg, weir_region part, size_t stride, uint8_t *pixels)
{
    JDIMENSION left = (JDIMENSION)MAX(part.left - MARGIN, 0);
    JDIMENSION width = MIN((JDIMENSION)part.right + MARGIN, jpeg->output_width) - left;
    jpeg_crop_scanline(jpeg, &left, &width); /* which moves left to the start of an MCU */
    jpeg_skip_scanlines(jpeg, (JDIMENSION)part.top);
    read_until(jpeg, (JDIMENSION)part.bottom, stride, pixels + left * jpeg->output_components);
}
