/* The chunks around a PNG's pixels. libpng would tell of those after the pixels too late for the
 * shape, and drops a profile that another chunk disagrees with. */
#define ZLIB_CONST
#include <endian.h>
#include <stdlib.h>
#include <zlib.h>

#include "codec.h"

enum {
    FRAMING = 12, /* a length and a type before the contents, and a checksum after them */
    LONGEST_KEYWORD = 79,
    MOST_INFLATED = 16 << 20, /* bytes, for all of a file's text, and again for its profile */
    PER_METRE = 1,            /* the unit of pHYs */
    INFLATE_STEP = 16 << 10,
};

static bool is_type(span chunk, const char *type)
{
    return memcmp(chunk.data + 4, type, 4) == 0;
}

/* With its framing. None after IEND, and where the file is cut. */
static span take_chunk(span *rest)
{
    if (rest->size < FRAMING)
        return (span){0};
    span chunk = span_part(*rest, 0, (uint64_t)big_endian(rest->data, 4) + FRAMING);
    *rest = span_from(*rest, chunk.size && !is_type(chunk, "IEND") ? chunk.size : rest->size);
    return chunk;
}

/* None if the checksum is wrong. */
static span contents_of(span chunk)
{
    bool sound =
        crc32_z(0, chunk.data + 4, chunk.size - 8) == big_endian(chunk.data + chunk.size - 4, 4);
    return span_part(chunk, 8, sound ? chunk.size - FRAMING : 0);
}

span chunk_find(span file, const char *type)
{
    span found = {0}, rest = span_after(file, SIGNATURE);
    for (span chunk; !found.size && (chunk = take_chunk(&rest)).size;)
        if (is_type(chunk, type))
            found = contents_of(chunk);
    return found;
}

bool chunks_are_whole(span file)
{
    for (span chunk, rest = span_after(file, SIGNATURE); (chunk = take_chunk(&rest)).size;)
        if (is_type(chunk, "IEND"))
            return true;
    return false;
}

/* Replaces what `plain` holds; with nothing, if the stream is damaged or the budget runs out. */
static span unpack(span packed, size_t *budget, output *plain)
{
    z_stream zlib = {.next_in = packed.data, .avail_in = (uInt)packed.size};
    int status = inflateInit(&zlib);
    plain->size = 0;
    while (status == Z_OK && *budget && output_reserve(plain, INFLATE_STEP)) {
        size_t room = MIN(*budget, INFLATE_STEP);
        zlib.next_out = plain->data + plain->size;
        zlib.avail_out = (uInt)room;
        status = inflate(&zlib, Z_NO_FLUSH);
        plain->size += room - zlib.avail_out;
        *budget -= room - zlib.avail_out;
    }
    inflateEnd(&zlib);
    plain->size = status == Z_STREAM_END ? plain->size : 0;
    return span_of_output(plain);
}

/* Moves past a string and its terminator. */
static span take_string(span *rest)
{
    span string = {rest->data, rest->size ? strnlen((const char *)rest->data, rest->size) : 0};
    *rest = span_from(*rest, string.size + 1);
    return string;
}

typedef struct texts {
    output notes, xmp, plain;
    size_t budget;
} texts;

static void read_text(span chunk, texts *texts)
{
    span text = contents_of(chunk), keyword = take_string(&text);
    bool packed = is_type(chunk, "zTXt");
    if (packed) {
        text = span_from(text, 1);
    } else if (is_type(chunk, "iTXt")) {
        packed = text.size && text.data[0];
        text = span_from(text, 2);
        take_string(&text); /* the language */
        take_string(&text); /* the keyword in that language */
    }
    text = packed ? unpack(text, &texts->budget, &texts->plain) : text;
    if (!span_begins(keyword, LITERAL(XMP_KEYWORD)))
        notes_add(&texts->notes, keyword, text);
    else if (!texts->xmp.size)
        output_add_span(&texts->xmp, text);
}

static resolution read_resolution(span physical)
{
    if (physical.size != 9 || physical.data[8] != PER_METRE)
        return (resolution){0};
    return resolution_from(big_endian(physical.data, 4), big_endian(physical.data + 4, 4),
                           INCHES_A_METRE);
}

weir_status chunks_attach(span file, weir_item *image, weir_error *error)
{
    texts texts = {.budget = MOST_INFLATED};
    for (span chunk, rest = span_after(file, SIGNATURE); (chunk = take_chunk(&rest)).size;)
        if (is_type(chunk, "tEXt") || is_type(chunk, "zTXt") || is_type(chunk, "iTXt"))
            read_text(chunk, &texts);
    output *profile = &texts.plain;
    span embedded = chunk_find(file, "iCCP");
    take_string(&embedded);
    profile->size = 0;
    if (!embedded.size || !unpack(span_from(embedded, 1), &(size_t){MOST_INFLATED}, profile).size)
        space_as_profile(file, weir_item_shape(image)->channels < 3, profile);

    metadata found = {.profile = span_of_output(profile),
                      .exif = exif_without_prefix(chunk_find(file, "eXIf")),
                      .xmp = span_of_output(&texts.xmp),
                      .notes = span_of_output(&texts.notes),
                      .resolution = read_resolution(chunk_find(file, "pHYs"))};
    found.transposed = transposes(exif_orientation(found.exif));
    weir_status status = texts.notes.failed || texts.xmp.failed || profile->failed
                             ? fail_for_room(image, error)
                             : metadata_attach(image, &found, error);
    free(texts.notes.data);
    free(texts.xmp.data);
    free(texts.plain.data);
    return status;
}

size_t chunk_begin(output *output, const char *type)
{
    size_t start = output->size;
    output_add_big_endian(output, 0, 4);
    output_add(output, type, 4);
    return start;
}

void chunk_end(output *output, size_t start)
{
    if (output->failed)
        return;
    size_t size = output->size - start - 8;
    memcpy(output->data + start, &(uint32_t){htobe32((uint32_t)size)}, 4);
    output_add_big_endian(output, (uint32_t)crc32_z(0, output->data + start + 4, size + 4), 4);
}

static void write_text(const char *keyword, span text, bool international, output *output)
{
    if (!text.size || !*keyword || strlen(keyword) > LONGEST_KEYWORD)
        return;
    for (size_t i = 0; i < text.size; i++)
        international |= text.data[i] >= 0x80;
    size_t start = chunk_begin(output, international ? "iTXt" : "tEXt");
    output_add_span(output, span_of_text(keyword));
    output_add(output, "\0\0\0\0", international ? 5 : 1); /* not packed, and in no language */
    output_add_span(output, text);
    chunk_end(output, start);
}

void chunks_write(const metadata *blocks, deflater *deflater, output *output)
{
    if (blocks->profile.size) {
        size_t start = chunk_begin(output, "iCCP");
        output_add_span(output, LITERAL("ICC\0\0"));
        deflater_add(deflater, blocks->profile, true, output);
        chunk_end(output, start);
    }
    if (blocks->resolution.x) {
        size_t start = chunk_begin(output, "pHYs");
        output_add_big_endian(output, (uint32_t)(blocks->resolution.x * INCHES_A_METRE + 0.5), 4);
        output_add_big_endian(output, (uint32_t)(blocks->resolution.y * INCHES_A_METRE + 0.5), 4);
        output_add_big_endian(output, PER_METRE, 1);
        chunk_end(output, start);
    }
    if (blocks->exif.size) {
        size_t start = chunk_begin(output, "eXIf");
        output_add_span(output, blocks->exif);
        chunk_end(output, start);
    }
    write_text(XMP_KEYWORD, blocks->xmp, true, output);
    span notes = blocks->notes;
    for (note note; notes_take(&notes, &note);)
        write_text(note.keyword, span_of_text(note.text), false, output);
}
