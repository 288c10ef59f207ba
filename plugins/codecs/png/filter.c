/* PNG's filters, sixteen bytes at a time. */
#include "codec.h"

typedef uint8_t lanes __attribute__((vector_size(FILTER_MARGIN)));

static inline lanes lanes_at(const uint8_t *bytes)
{
    lanes value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline lanes pick(lanes mask, lanes yes, lanes no)
{
    return (yes & mask) | (no & ~mask);
}

static inline lanes apart(lanes a, lanes b)
{
    lanes below = (lanes)(a <= b);
    return ((a - b) ^ below) - below;
}

/* In eight bits: the corner can be nearest only if it lies between the other two. */
static inline lanes paeth(lanes left, lanes up, lanes corner)
{
    lanes to_left = apart(up, corner), to_up = apart(left, corner);
    lanes same_side = (lanes)((up <= corner) == (left <= corner));
    lanes to_corner = apart(to_left, to_up) | same_side;
    lanes left_wins = (lanes)(to_left <= to_up);
    lanes nearer = pick(left_wins, to_left, to_up);
    return pick((lanes)(nearer <= to_corner), pick(left_wins, left, up), corner);
}

static inline lanes predict(filter filter, lanes left, lanes up, lanes corner)
{
    switch (filter) {
    case FILTER_SUB:
        return left;
    case FILTER_UP:
        return up;
    case FILTER_AVERAGE:
        return (left & up) + ((left ^ up) >> 1);
    case FILTER_PAETH:
        return paeth(left, up, corner);
    default:
        return (lanes){0};
    }
}

void filter_row(filter filter, const uint8_t *row, const uint8_t *above, size_t size,
                size_t pixel_size, uint8_t *to)
{
    *to++ = (uint8_t)filter;
    for (size_t i = 0; i < size; i += sizeof(lanes)) {
        lanes rest =
            lanes_at(row + i) - predict(filter, lanes_at(row + i - pixel_size), lanes_at(above + i),
                                        lanes_at(above + i - pixel_size));
        memcpy(to + i, &rest, sizeof rest);
    }
}
