/* Taking the stuffing out of a scan, as it is copied for a decoder. */
#include "index.h"

int unstuff(span *rest, uint8_t **to)
{
    const uint8_t *from = rest->data, *end = from + rest->size;
    while (end - from > 1) {
        const uint8_t *full = memchr(from, 0xff, (size_t)(end - from - 1));
        if (!full)
            return 0;
        *to = mempcpy(*to, from, (size_t)(full - from) + !full[1]);
        from = full + 2;
        if (!full[1])
            continue;
        while (from[-1] == 0xff && from < end) /* padding may come before a marker */
            from++;
        *rest = (span){from, (size_t)(end - from)};
        return from[-1];
    }
    return 0;
}
