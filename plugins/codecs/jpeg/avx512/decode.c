/* Decoding a picture a row of MCUs at a time. */
#include "strip.h"

enum {
    NARROWEST = 5,      /* pixels; below that libjpeg does not blend chroma */
    MOST_REDUCTION = 4, /* beyond it there is hardly anything to transform */
    MARGIN = 2,         /* pixels around a part, whose chroma reaches into it */
};

typedef struct decoder {
    j_decompress_ptr jpeg;
    strip strip;
    dequantizer tables[MOST_PLANES];
    quad quads[MOST_SLOTS];
    JBLOCKROW blocks[QUAD * MOST_SLOTS];
    uint8_t places[DCTSIZE2];

    weir_region part;
    int orientation;
    const weir_shape *upright;
    uint8_t *pixels;
    uint8_t *row; /* for a picture that is turned */
} decoder;

bool avx512_can_decode(const struct jpeg_decompress_struct *jpeg)
{
    if ((jpeg->jpeg_color_space != JCS_GRAYSCALE && jpeg->jpeg_color_space != JCS_YCbCr) ||
        jpeg->scale_denom > MOST_REDUCTION || jpeg->output_width < NARROWEST)
        return false;
    for (int p = 0; p < jpeg->comps_in_scan; p++) {
        const jpeg_component_info *plane = jpeg->cur_comp_info[p];
        int most = p ? 1 : 2;
        if (plane != jpeg->comp_info + p || plane->MCU_width > most || plane->MCU_height > most)
            return false;
    }
    return true;
}

static void read_stretch(decoder *self, uint32_t stretch, uint32_t mcu_row, bool is_wanted)
{
    const strip *strip = &self->strip;
    uint32_t mcus = MIN(self->jpeg->MCUs_per_row - stretch * QUAD, QUAD);
    for (uint32_t mcu = 0; mcu < mcus; mcu++)
        entropy_read(self->jpeg, is_wanted ? self->blocks + mcu * strip->slots : NULL,
                     self->places);
    for (uint32_t i = 0; is_wanted && i < strip->slots; i++) {
        seat at = strip->quads[i];
        if (!inverse_quad(&self->quads[i], &self->tables[at.plane], &strip->planes[at.plane],
                          quad_samples(strip, at, stretch, mcu_row)))
            entropy_give_up(self->jpeg);
    }
}

static bool is_near(int32_t from, int32_t to, uint32_t number, uint32_t size)
{
    return (int32_t)(number * size) < to + MARGIN && (int32_t)((number + 1) * size) > from - MARGIN;
}

static void read_mcu_row(decoder *self, uint32_t mcu_row)
{
    const strip *strip = &self->strip;
    weir_region part = self->part;
    bool is_wanted = is_near(part.top, part.bottom, mcu_row, strip->mcu_height);
    for (uint32_t i = 0; i < howmany(self->jpeg->MCUs_per_row, QUAD); i++)
        read_stretch(self, i, mcu_row,
                     is_wanted && is_near(part.left, part.right, i, QUAD * strip->mcu_width));
    for (uint32_t p = 1; p < strip->plane_count; p++) {
        uint32_t width = self->jpeg->comp_info[p].downsampled_width;
        const plane *chroma = &strip->planes[p];
        for (uint32_t y = 0; y < chroma->side; y++) {
            uint8_t *row = plane_row(chroma, mcu_row * chroma->side + y);
            row[-1] = row[0];
            row[width] = row[width - 1];
        }
    }
}

static void paint(const decoder *self, uint32_t y)
{
    uint32_t left = (uint32_t)self->part.left & ~1U, right = (uint32_t)self->part.right;
    uint32_t last_chroma = (self->jpeg->output_height - 1) >> self->strip.tall;
    uint8_t *to = self->row ? self->row : self->pixels + y * weir_shape_stride(self->upright);
    paint_row(&self->strip, y, last_chroma, left, right, to);
    if (self->row)
        orient_run(to + left * self->strip.plane_count, left, y, right - left, self->orientation,
                   self->upright, self->pixels);
}

static void prepare(decoder *self)
{
    j_decompress_ptr jpeg = self->jpeg;
    strip *strip = &self->strip;
    strip_open(strip, (j_common_ptr)jpeg, jpeg->cur_comp_info, jpeg->comps_in_scan,
               jpeg->MCUs_per_row, 2);
    for (uint32_t p = 0; p < strip->plane_count; p++)
        dequantizer_make(&self->tables[p], jpeg->comp_info[p].quant_table);
    for (uint32_t i = 0; i < QUAD * strip->slots; i++) {
        JCOEF *quad = (JCOEF *)&self->quads[strip->blocks[i].quad];
        self->blocks[i] = (JBLOCKROW)(quad + strip->blocks[i].lane * DCTSIZE);
    }
    inverse_places(self->places);
    if (self->orientation != 1)
        self->row = jpeg->mem->alloc_large((j_common_ptr)jpeg, JPOOL_IMAGE,
                                           jpeg->output_width * strip->plane_count);
}

void avx512_decode(j_decompress_ptr jpeg, weir_region part, int orientation,
                   const weir_shape *upright, uint8_t *pixels)
{
    decoder self = {jpeg, .part = part, .orientation = orientation, .upright = upright,
                    .pixels = pixels};
    prepare(&self);
    uint32_t y = (uint32_t)part.top, height = self.strip.mcu_height;
    for (uint32_t mcu_row = 0; mcu_row < jpeg->MCU_rows_in_scan; mcu_row++) {
        read_mcu_row(&self, mcu_row);
        /* The last row of pixels waits for the chroma below it. */
        uint32_t ready = (mcu_row + 1) * height - (mcu_row + 1 < jpeg->MCU_rows_in_scan);
        for (; y < MIN(ready, (uint32_t)part.bottom); y++)
            paint(&self, y);
    }
}
