/* Laying out a strip's planes, and the quads and blocks of a stretch. */
#include "strip.h"

static void open_plane(plane *self, j_common_ptr jpeg, const jpeg_component_info *component,
                       uint32_t mcus_across, uint32_t mcu_rows)
{
    self->across = (uint32_t)component->MCU_width;
    self->down = (uint32_t)component->MCU_height;
    self->side = (uint32_t)component->MCU_sample_width / self->across;
    self->rows = mcu_rows * self->down * self->side;
    /* An odd number of cache lines, so that the rows of a block do not compete for one set. */
    size_t width = howmany(mcus_across, QUAD) * QUAD * self->across * self->side;
    self->pitch = ((howmany(width, sizeof(bytes)) + 1) | 1) * sizeof(bytes);
    size_t size = self->rows * self->pitch + 2 * sizeof(bytes);
    uint8_t *room = memset(jpeg->mem->alloc_large(jpeg, JPOOL_IMAGE, size), 0, size);
    self->samples = room + sizeof(bytes) + -(uintptr_t)room % sizeof(bytes);
}

static seat seat_at(const strip *self, uint32_t plane, uint32_t column, uint32_t row)
{
    uint32_t quad = row * self->planes[plane].across + column / QUAD;
    for (uint32_t earlier = 0; earlier < plane; earlier++)
        quad += self->planes[earlier].across * self->planes[earlier].down;
    return (seat){(uint8_t)plane, (uint8_t)column, (uint8_t)row, (uint8_t)quad, column % QUAD};
}

void strip_open(strip *self, j_common_ptr jpeg, jpeg_component_info *const *components, int count,
                uint32_t mcus_across, uint32_t mcu_rows)
{
    self->plane_count = (uint32_t)count;
    for (int p = 0; p < count; p++)
        open_plane(&self->planes[p], jpeg, components[p], mcus_across, mcu_rows);
    const plane *luma = self->planes, *chroma = &self->planes[count - 1];
    self->mcu_width = luma->across * luma->side;
    self->mcu_height = luma->down * luma->side;
    self->wide = self->mcu_width > chroma->side;
    self->tall = self->mcu_height > chroma->side;

    seat *next = self->blocks;
    for (uint32_t mcu = 0; mcu < QUAD; mcu++) {
        for (uint32_t p = 0; p < self->plane_count; p++) {
            uint32_t across = self->planes[p].across;
            for (uint32_t i = 0; i < across * self->planes[p].down; i++, next++) {
                *next = seat_at(self, p, mcu * across + i % across, i / across);
                if (next->lane == 0)
                    self->quads[next->quad] = *next;
            }
        }
    }
    self->slots = (uint32_t)(next - self->blocks) / QUAD;
}
