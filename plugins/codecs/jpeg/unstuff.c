/* Taking the stuffing out of a scan, as it is copied for a decoder. */
#include "index.h"

int unstuff(span *rest, uint8_t **to)
{
    const uint8_t *from = rest->data, *end = from + rest->size;
    int marker = NO_MARKER;
    while (marker == NO_MARKER && end - from > 1) {
        size_t searched = (size_t)(end - from - 1);
        const uint8_t *full = memchr(from, 0xff, searched);
        *to = mempcpy(*to, from, full ? (size_t)(full - from) + !full[1] : searched);
        from = full ? full + 2 : end - 1;
        if (!full || !full[1])
            continue;
        while (from[-1] == 0xff && from < end) /* padding may come before a marker */
            from++;
        marker = from[-1];
    }
    *rest = (span){from, (size_t)(end - from)};
    return marker;
}
