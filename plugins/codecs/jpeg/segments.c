/* Metadata as JPEG's marker segments, in both directions. Nothing here calls libjpeg. */
#include "segments.h"

#define XMP_PREFIX LITERAL("http://ns.adobe.com/xap/1.0/\0")
#define PROFILE_PREFIX LITERAL("ICC_PROFILE\0")
#define PHOTOSHOP_PREFIX LITERAL("Photoshop 3.0\0")
#define IPTC_RESOURCE "8BIM\4\4"

enum {
    LARGEST_SEGMENT = 65533, /* without its marker and its length */
    JFIF_TAIL = 7,           /* the density's unit, x and y, and the size of no thumbnail */
    FIRST_RESTART = 0xd0,
    END_OF_IMAGE = 0xd9,
    START_OF_SCAN = 0xda,
};

/* A Photoshop resource is a signature, a number, a name and a value, the last two padded to an even
 * size. The others, among which are thumbnails, are left behind. */
static span find_iptc(span resources)
{
    while (resources.size > 6) {
        size_t header = 6 + ((resources.data[6] + 2U) & ~1U) + 4;
        if (header > resources.size)
            break;
        uint64_t size = big_endian(resources.data + header - 4, 4);
        if (span_begins(resources, LITERAL(IPTC_RESOURCE)))
            return span_part(resources, header, size);
        resources = span_from(resources, header + size + size % 2);
    }
    return (span){0};
}

void segment_read(int marker, span contents, metadata *found, output *notes)
{
    if (marker == MARKER_EXIF && !found->exif.size && span_begins(contents, LITERAL("Exif")))
        found->exif = exif_without_prefix(contents);
    if (marker == MARKER_EXIF && !found->xmp.size)
        found->xmp = span_after(contents, XMP_PREFIX);
    if (marker == MARKER_PHOTOSHOP && !found->iptc.size)
        found->iptc = find_iptc(span_after(contents, PHOTOSHOP_PREFIX));
    if (marker == MARKER_COMMENT) {
        notes_add(notes, LITERAL("Comment"), contents);
        found->notes = span_of_output(notes);
    }
}

census segments_count(span file, size_t last_scan)
{
    census count = {0};
    span rest = file;
    for (const uint8_t *at; count.scans < last_scan && rest.size > 3 &&
                            (at = memchr(rest.data, 0xff, rest.size - 3));) {
        if (at[1] == END_OF_IMAGE)
            break;
        bool bare = at[1] <= 1 || at[1] == 0xff || (at[1] >= FIRST_RESTART && at[1] < END_OF_IMAGE);
        count.segments += !bare;
        count.scans += at[1] == START_OF_SCAN;
        rest = span_from(rest, (size_t)(at - rest.data) + (bare ? 1 : 2 + big_endian(at + 2, 2)));
    }
    return count;
}

/* Writes all but the `more` bytes that the caller adds; nothing, if that is none or too many. */
static bool begin_segment(output *output, uint32_t marker, span prefix, size_t more)
{
    if (!more || prefix.size + more > LARGEST_SEGMENT)
        return false;
    output_add_big_endian(output, 0xff00 | marker, 2);
    output_add_big_endian(output, (uint32_t)(2 + prefix.size + more), 2);
    output_add_span(output, prefix);
    return true;
}

static void add_segment(output *output, uint32_t marker, span prefix, span contents)
{
    if (begin_segment(output, marker, prefix, contents.size))
        output_add_span(output, contents);
}

static void add_profile(output *output, span profile)
{
    size_t most = LARGEST_SEGMENT - PROFILE_PREFIX.size - 2;
    size_t count = (profile.size + most - 1) / most;
    for (size_t i = 0; i < count; i++) {
        span part = span_part(profile, i * most, MIN(most, profile.size - i * most));
        begin_segment(output, MARKER_PROFILE, PROFILE_PREFIX, 2 + part.size);
        output_add(output, (uint8_t[]){(uint8_t)(i + 1), (uint8_t)count}, 2);
        output_add_span(output, part);
    }
}

static void add_iptc(output *output, span iptc)
{
    span nameless = LITERAL(IPTC_RESOURCE "\0\0");
    size_t padding = iptc.size % 2, size = nameless.size + 4 + iptc.size + padding;
    if (!iptc.size || !begin_segment(output, MARKER_PHOTOSHOP, PHOTOSHOP_PREFIX, size))
        return;
    output_add_span(output, nameless);
    output_add_big_endian(output, (uint32_t)iptc.size, 4);
    output_add_span(output, iptc);
    output_add(output, "", padding);
}

void segments_write(const weir_item *image, uint32_t channels, weir_metadata policy, output *output)
{
    selection selection;
    output->failed |= !metadata_select(&selection, image, channels, policy);
    metadata blocks = selection.blocks;
    if (blocks.resolution.x) {
        output->size -= JFIF_TAIL;
        output_add_big_endian(output, PER_INCH, 1);
        output_add_big_endian(output, blocks.resolution.x, 2);
        output_add_big_endian(output, blocks.resolution.y, 2);
        output_add_big_endian(output, 0, 2);
    }
    add_segment(output, MARKER_EXIF, EXIF_PREFIX, blocks.exif);
    add_segment(output, MARKER_EXIF, XMP_PREFIX, blocks.xmp);
    add_profile(output, blocks.profile);
    add_iptc(output, blocks.iptc);
    for (note note; notes_take(&blocks.notes, &note);)
        if (strcmp(note.keyword, "Comment") == 0)
            add_segment(output, MARKER_COMMENT, (span){0}, span_of_text(note.text));
    selection_free(&selection);
}
