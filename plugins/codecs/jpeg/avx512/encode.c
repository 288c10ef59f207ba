/* Encoding a picture a row of MCUs at a time. */
#include "coder.h"

typedef struct encoder {
    j_compress_ptr jpeg;
    const weir_item *image;
    const uint8_t *background;
    JSAMPARRAY room; /* for two rows that need converting */
    strip strip;
    quantizer tables[2];
    coder coder;
} encoder;

/* Below the picture each plane repeats its last row. */
static void fill_strip(encoder *self, uint32_t mcu_row)
{
    const strip *strip = &self->strip;
    uint32_t width = self->jpeg->image_width, height = self->jpeg->image_height;
    weir_shape shape = weir_image_shape(width, height, strip->plane_count, WEIR_U8);
    uint32_t top = mcu_row * strip->mcu_height, end = MIN(top + strip->mcu_height, height);
    for (uint32_t y = top; y < end; y += 1 + strip->tall) {
        const uint8_t *rows[2];
        rows[0] = rows[1] = row_as(self->image, y, &shape, self->background, self->room[0]);
        if (strip->tall && y + 1 < end)
            rows[1] = row_as(self->image, y + 1, &shape, self->background, self->room[1]);
        gather_rows(strip, y, rows, width);
    }
    for (uint32_t p = 0; p < strip->plane_count; p++) {
        const plane *plane = &strip->planes[p];
        uint32_t last = self->jpeg->comp_info[p].downsampled_height - 1;
        for (uint32_t y = last + 1; y < (mcu_row + 1) * plane->rows; y++)
            memcpy(plane_row(plane, y), plane_row(plane, last), plane->pitch - sizeof(bytes));
    }
}

static void code_stretch(encoder *self, uint32_t stretch, uint32_t mcu_row)
{
    const strip *strip = &self->strip;
    block blocks[MOST_SLOTS][QUAD];
    for (uint32_t i = 0; i < strip->slots; i++) {
        seat at = strip->quads[i];
        forward_quad(quad_samples(strip, at, stretch, mcu_row), strip->planes[at.plane].pitch,
                     &self->tables[at.plane > 0], blocks[i]);
    }
    uint32_t width = self->jpeg->image_width - stretch * QUAD * strip->mcu_width;
    uint32_t height = self->jpeg->image_height - mcu_row * strip->mcu_height;
    uint32_t mcus = MIN(self->jpeg->MCUs_per_row - stretch * QUAD, QUAD);
    for (const seat *at = strip->blocks; at < strip->blocks + mcus * strip->slots; at++) {
        bool is_inside =
            DCTSIZE * at->x < width && DCTSIZE * at->y < height; /* as chroma always is */
        coder_add(&self->coder, is_inside ? &blocks[at->quad][at->lane] : NULL, at->plane);
    }
    coder_flush(&self->coder);
}

void avx512_encode(j_compress_ptr jpeg, const weir_item *image, const uint8_t background[3],
                   output *file)
{
    encoder self = {jpeg, image, background, .room = NULL};
    self.room = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, 3 * jpeg->image_width, 2);
    strip_open(&self.strip, (j_common_ptr)jpeg, jpeg->cur_comp_info, jpeg->comps_in_scan,
               jpeg->MCUs_per_row, 1);
    for (size_t t = 0; t < COUNT(self.tables); t++)
        quantizer_make(&self.tables[t], jpeg->quant_tbl_ptrs[t]);
    coder_open(&self.coder, jpeg, file);
    for (uint32_t mcu_row = 0; mcu_row < jpeg->MCU_rows_in_scan; mcu_row++) {
        fill_strip(&self, mcu_row);
        for (uint32_t stretch = 0; stretch < howmany(jpeg->MCUs_per_row, QUAD); stretch++)
            code_stretch(&self, stretch, mcu_row);
    }
    coder_finish(&self.coder);
}
