/* Carrying the resolution between JFIF, pHYs and tags. */
#include "metadata.h"

#define RESOLUTION "resolution"

enum {
    X_RESOLUTION = 0x011a,
    Y_RESOLUTION = 0x011b,
    UNIT = 0x0128,
    NO_UNIT = 1,
    INCH = 2,
    CENTIMETRE = 3,
};

resolution resolution_from(double x, double y, double inches)
{
    x = x / inches + 0.5;
    y = y / inches + 0.5;
    bool fits = x >= 1 && x <= UINT16_MAX && y >= 1 && y <= UINT16_MAX;
    return fits ? (resolution){(uint16_t)x, (uint16_t)y} : (resolution){0};
}

bool resolution_attach(weir_item *image, resolution resolution)
{
    return !resolution.x || weir_item_attach(image, RESOLUTION, &resolution, sizeof resolution);
}

static double fraction(const tags *tags, uint32_t name)
{
    tag found = tags_find(tags, name);
    return tag_number(found, 1) ? (double)tag_number(found, 0) / (double)tag_number(found, 1) : 0;
}

resolution resolution_gather(const weir_item *image, bool transposed, tags *tags, uint32_t room[4])
{
    if (transposed && fraction(tags, X_RESOLUTION) != fraction(tags, Y_RESOLUTION))
        tags_exchange(tags, X_RESOLUTION, Y_RESOLUTION);
    uint64_t unit = tag_number(tags_find(tags, UNIT), 0);
    resolution tagged = {0}, own;
    if (unit != NO_UNIT)
        tagged = resolution_from(fraction(tags, X_RESOLUTION), fraction(tags, Y_RESOLUTION),
                                 unit == CENTIMETRE ? INCHES_A_CENTIMETRE : 1);
    span attached = span_attached(image, RESOLUTION);
    if (attached.size != sizeof own)
        return tagged;
    memcpy(&own, attached.data, sizeof own);
    if (transposed)
        own = (resolution){own.y, own.x};
    if (!tagged.x) {
        static const uint16_t inch = INCH;
        span fractions = {memcpy(room, (uint32_t[]){own.x, 1, own.y, 1}, 16), 16};
        tags_set(tags, X_RESOLUTION, TYPE_RATIONAL, span_part(fractions, 0, 8));
        tags_set(tags, Y_RESOLUTION, TYPE_RATIONAL, span_part(fractions, 8, 8));
        tags_set(tags, UNIT, TYPE_SHORT, (span){(const uint8_t *)&inch, sizeof inch});
    }
    return own;
}
