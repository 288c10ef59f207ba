/* EXIF, XMP, IPTC or notes, by the first byte, on their way into a JPEG's segments. It counts as
 * accepted if an author was found. */
#include "../../plugins/codecs/jpeg/segments.h"
#include "fuzz.h"

static bool names_author(const weir_item *image)
{
    selection safe;
    tags written = {0};
    EXPECT(metadata_select(&safe, image, 3, WEIR_METADATA_SAFE));
    tags_read(&written, safe.blocks.exif, 0);
    for (size_t i = 0; i < written.count; i++)
        EXPECT(written.list[i].name < IN_GPS);
    bool found = tags_find(&written, ARTIST).value.size;
    selection_free(&safe);
    return found;
}

static void write_segments(const weir_item *image)
{
    static const char jfif[] = "\xff\xe0\0\x10JFIF\0\1\1\0\0\1\0\1\0\0";
    output file = {0};
    output_add_span(&file, LITERAL(jfif));
    segments_write(image, 3, WEIR_METADATA_KEEP, &file);
    EXPECT(!file.failed);
    size_t at = 0;
    while (at + 4 <= file.size && file.data[at] == 0xff)
        at += 2 + big_endian(file.data + at + 2, 2);
    EXPECT(at == file.size);
    free(file.data);
}

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    static const char *const kinds[] = {WEIR_EXIF, WEIR_XMP, WEIR_IPTC, WEIR_NOTES};
    weir_item *image = new_item();
    if (size)
        EXPECT(weir_item_attach(image, kinds[(uint8_t)*data % COUNT(kinds)], data + 1, size - 1));
    write_segments(image);
    bool found = names_author(image);
    weir_item_free(image);
    return found ? WEIR_OK : weir_fail(error, WEIR_FAILED, "it names no author");
}
