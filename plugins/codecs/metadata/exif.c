/* Which EXIF tags may be written. The thumbnail's directory is never even read. */
#include "metadata.h"

enum {
    ORIENTATION = 0x0112,
    EXIF_VERSION = IN_EXIF + 0x9000,
    BUDGET = 65000,   /* bytes, so that all fits in one segment of a JPEG */
    MOST_TAGS = 400,  /* leaves room for those of a TIFF file */
    TAG_OVERHEAD = 13 /* an entry, and padding */
};

static const struct {
    uint32_t first, last;
    bool safe;
} allowed[] = {
    {0x010d, 0x0110, false}, /* document, description, make, model */
    {0x011a, 0x011b, false}, /* resolution */
    {0x0128, 0x0128, false}, /* its unit */
    {0x0131, 0x0131, false}, /* software */
    {0x0132, 0x0132, true},  /* time, which is the only one in many files */
    {ARTIST, ARTIST, true},
    {0x013c, 0x013c, false}, /* computer */
    {0x4746, 0x4749, false}, /* rating */
    {COPYRIGHT, COPYRIGHT, true},
    {0x9003, 0x9003, true},  /* capture time, where TIFF/EP has it */
    {0x9c9d, 0x9c9d, true},  /* Windows' author */
    {0x9c9b, 0x9c9f, false}, /* its title, comment, keywords and subject */
    {0xc62f, 0xc62f, false}, /* serial number */

    /* The gaps are the maker note, which holds previews and offsets that cannot be moved; offsets
     * of other kinds; and the size, coding, colour space and coordinates of the stored pixels. */
    {IN_EXIF + 0x829a, IN_EXIF + 0x829d, false}, /* exposure */
    {IN_EXIF + 0x8822, IN_EXIF + 0x8824, false},
    {IN_EXIF + 0x8827, IN_EXIF + 0x8835, false},
    {EXIF_VERSION, CAPTURE_ZONE + 1, true}, /* times and their zones */
    {IN_EXIF + 0x9201, IN_EXIF + 0x9213, false},
    {IN_EXIF + 0x9286, IN_EXIF + 0x9286, false}, /* comment */
    {IN_EXIF + 0x9290, IN_EXIF + 0x9292, true},  /* fractions of seconds */
    {IN_EXIF + 0x9400, IN_EXIF + 0x9405, false}, /* surroundings */
    {IN_EXIF + 0xa20b, IN_EXIF + 0xa20b, false},
    {IN_EXIF + 0xa215, IN_EXIF + 0xa301, false},
    {IN_EXIF + 0xa437, IN_EXIF + 0xa437, true},  /* photographer */
    {IN_EXIF + 0xa401, IN_EXIF + 0xa462, false}, /* settings, owner, lens, serial numbers */

    {IN_GPS, IN_GPS + 0xff, false},
};

span exif_without_prefix(span exif)
{
    return span_begins(exif, LITERAL("Exif")) ? span_from(exif, EXIF_PREFIX.size) : exif;
}

int exif_orientation(span exif)
{
    tags tags = {0};
    tags_read(&tags, exif, 0);
    uint64_t orientation = tag_number(tags_find(&tags, ORIENTATION), 0);
    return orientation >= 1 && orientation <= 8 ? (int)orientation : 1;
}

static bool is_allowed(const tag *tag, weir_metadata policy)
{
    for (size_t i = 0; i < COUNT(allowed); i++)
        if (tag->name >= allowed[i].first && tag->name <= allowed[i].last)
            return tag->type <= TYPE_DOUBLE && (allowed[i].safe || policy == WEIR_METADATA_KEEP);
    return false;
}

void exif_write(tags *tags, weir_metadata policy, output *output)
{
    size_t kept = 0, spent = 0;
    bool needs_version = false;
    for (const tag *tag = tags->list; tag < tags->list + tags->count && kept < MOST_TAGS; tag++) {
        size_t cost = tag->value.size + TAG_OVERHEAD;
        if (tag->name == EXIF_VERSION || !is_allowed(tag, policy) || spent + cost > BUDGET)
            continue;
        needs_version |= (tag->name & IN_EXIF) != 0;
        spent += cost;
        tags->list[kept++] = *tag;
    }
    tags->count = kept;
    if (needs_version)
        tags_set(tags, EXIF_VERSION, TYPE_OPAQUE, LITERAL("0232"));
    if (kept) {
        tags_write_header(output);
        tags_write(tags, output);
    }
}
