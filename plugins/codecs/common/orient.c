/* Turning a picture upright as its EXIF asks. */
#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

#include "picture.h"

int exif_orientation(const uint8_t *exif, size_t size)
{
    static const char header[6] = "Exif\0";
    if (size >= sizeof header && memcmp(exif, header, sizeof header) == 0) {
        exif += sizeof header;
        size -= sizeof header;
    }
    uint8_t *whole = size < 1 << 24 ? malloc(sizeof header + size) : NULL;
    if (!whole)
        return 1;
    memcpy(mempcpy(whole, header, sizeof header), exif, size);
    ExifData *data = exif_data_new_from_data(whole, (unsigned)(sizeof header + size));
    const ExifEntry *entry =
        data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : NULL;
    int orientation = 1;
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2)
        orientation = exif_get_short(entry->data, exif_data_get_byte_order(data));
    exif_data_unref(data);
    free(whole);
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

static bool transposes(int orientation)
{
    return orientation >= 5;
}

weir_shape orient_shape(weir_shape shape, int orientation)
{
    uint32_t width = shape.width;
    if (transposes(orientation)) {
        shape.width = shape.height;
        shape.height = width;
    }
    return shape;
}

static inline void copy_spaced(uint8_t *to, ptrdiff_t step, const uint8_t *from, size_t size,
                               uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        memcpy(to + (ptrdiff_t)i * step, from + i * size, size);
}

void orient_row(const uint8_t *row, uint32_t y, int orientation, const weir_shape *upright,
                uint8_t *pixels)
{
    bool leftward = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
    bool upward = orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
    size_t size = upright->channels * weir_sample_size(upright->sample);
    ptrdiff_t across = (ptrdiff_t)size, down = (ptrdiff_t)weir_shape_stride(upright);
    pixels += (leftward ? (upright->width - 1) * across : 0) +
              (upward ? (upright->height - 1) * down : 0);
    across = leftward ? -across : across;
    down = upward ? -down : down;

    bool turned = transposes(orientation);
    uint8_t *start = pixels + y * (turned ? across : down);
    uint32_t count = turned ? upright->height : upright->width;
    if (size == 3) /* a constant size makes the common case several times as fast */
        copy_spaced(start, turned ? down : across, row, 3, count);
    else
        copy_spaced(start, turned ? down : across, row, size, count);
}
