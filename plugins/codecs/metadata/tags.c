/* Reading and writing TIFF's directories of tags. */
#include "tags.h"

enum {
    CLASSIC = 42,
    BIG = 43,
    EXIF_POINTER = 0x8769,
    GPS_POINTER = 0x8825,
    ENTRY_SIZE = 12, /* in classic TIFF */
};

static const bool host_is_big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

/* 0 for a type that is unknown. */
static size_t element_size(uint64_t type)
{
    static const uint8_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
    return type < COUNT(sizes) ? sizes[type] : 0;
}

/* What byte order applies to: a fraction is two numbers. */
static size_t number_size(tag_type type)
{
    return type == TYPE_RATIONAL || type == TYPE_SIGNED_RATIONAL ? 4 : element_size(type);
}

/* 0 if it lies outside. */
static uint64_t number_at(span bytes, uint64_t at, size_t size, bool swapped)
{
    span part = span_part(bytes, at, size);
    uint64_t value = 0;
    for (size_t i = 0; i < part.size; i++)
        value = value << 8 | part.data[swapped != host_is_big_endian ? i : part.size - 1 - i];
    return value;
}

uint64_t tag_number(tag tag, size_t index)
{
    size_t size = number_size(tag.type);
    return number_at(tag.value, index * size, size, tag.swapped);
}

/* Where a tag is, or would be. */
static size_t place_of(const tags *tags, uint32_t name)
{
    size_t place = tags->count;
    while (place && tags->list[place - 1].name >= name)
        place--;
    return place;
}

tag tags_find(const tags *tags, uint32_t name)
{
    size_t place = place_of(tags, name);
    return place < tags->count && tags->list[place].name == name ? tags->list[place] : (tag){0};
}

static void insert(tags *tags, tag added)
{
    size_t place = place_of(tags, added.name);
    bool is_new = !tags_find(tags, added.name).value.size;
    if (!added.value.size || (is_new && tags->count == COUNT(tags->list)))
        return;
    if (is_new)
        memmove(tags->list + place + 1, tags->list + place, (tags->count++ - place) * sizeof added);
    tags->list[place] = added;
}

void tags_set(tags *tags, uint32_t name, tag_type type, span value)
{
    insert(tags, (tag){.name = name, .type = type, .value = value});
}

void tags_remove(tags *tags, uint32_t name)
{
    size_t place = place_of(tags, name);
    if (tags_find(tags, name).value.size)
        memmove(tags->list + place, tags->list + place + 1, (--tags->count - place) * sizeof(tag));
}

void tags_exchange(tags *tags, uint32_t name, uint32_t other)
{
    tag first = tags_find(tags, name), second = tags_find(tags, other);
    if (!first.value.size || !second.value.size)
        return;
    first.name = other;
    second.name = name;
    insert(tags, first);
    insert(tags, second);
}

typedef struct reader {
    span tiff;
    bool swapped;
    size_t word; /* the size of an offset: 4, or 8 in BigTIFF */
} reader;

static uint64_t take(const reader *self, uint64_t *at, size_t size)
{
    *at += size;
    return number_at(self->tiff, *at - size, size, self->swapped);
}

static void read_directory(const reader *self, uint32_t directory, uint64_t at, tags *tags)
{
    uint64_t entries = at ? take(self, &at, self->word == 4 ? 2 : 8) : 0;
    for (uint64_t i = 0; i < entries && i < COUNT(tags->list); i++) {
        uint32_t name = directory + (uint32_t)take(self, &at, 2);
        uint64_t type = take(self, &at, 2), count = take(self, &at, self->word);
        uint64_t size = count <= self->tiff.size ? count * element_size(type) : 0;
        uint64_t field = at, offset = take(self, &at, self->word);
        span value = span_part(self->tiff, size <= self->word ? field : offset, size);
        insert(tags, (tag){name, (tag_type)type, value, self->swapped});
    }
}

void tags_read(tags *tags, span tiff, uint64_t offset)
{
    reader self = {tiff, span_begins(tiff, LITERAL("MM")) != host_is_big_endian, 4};
    uint64_t at = 2, version = take(&self, &at, 2);
    if (version != CLASSIC && version != BIG)
        return;
    at = self.word = version == BIG ? 8 : 4;
    read_directory(&self, IN_MAIN, offset ? offset : take(&self, &at, self.word), tags);
    read_directory(&self, IN_EXIF, tag_number(tags_find(tags, EXIF_POINTER), 0), tags);
    read_directory(&self, IN_GPS, tag_number(tags_find(tags, GPS_POINTER), 0), tags);
}

void tags_write_header(output *output)
{
    output_add(output, host_is_big_endian ? "MM" : "II", 2);
    output_add(output, (uint16_t[]){CLASSIC, 0, 0}, 6);
}

static void copy_value(uint8_t *to, const tag *tag)
{
    size_t flip = tag->swapped ? number_size(tag->type) - 1 : 0;
    for (size_t i = 0; i < tag->value.size; i++)
        to[i] = tag->value.data[i ^ flip];
}

/* Zeroed, and at an even offset, which is returned. */
static uint32_t claim(output *output, size_t size)
{
    size_t padding = output->size % 2;
    if (!output_reserve(output, padding + size))
        return 0;
    memset(output->data + output->size, 0, padding + size);
    output->size += padding + size;
    return (uint32_t)(output->size - size);
}

/* Stores its offset at `link`, and returns that of its first entry. */
static size_t write_directory(const tags *tags, uint32_t directory, size_t link, output *output)
{
    size_t first = place_of(tags, directory);
    uint16_t count = (uint16_t)(place_of(tags, directory + IN_EXIF) - first);
    uint32_t start = count ? claim(output, 2 + count * ENTRY_SIZE + 4) : 0;
    if (!start)
        return 0;
    memcpy(output->data + link, &start, 4);
    memcpy(output->data + start, &count, 2);
    for (size_t i = 0; i < count; i++) {
        const tag *tag = &tags->list[first + i];
        uint32_t offset = tag->value.size > 4 ? claim(output, tag->value.size) : 0;
        if (output->failed)
            return 0;
        uint8_t *entry = output->data + start + 2 + i * ENTRY_SIZE;
        size_t each = element_size(tag->type);
        uint32_t elements = each ? (uint32_t)(tag->value.size / each) : 0;
        memcpy(entry, (uint16_t[]){(uint16_t)tag->name, (uint16_t)tag->type}, 4);
        memcpy(entry + 4, (uint32_t[]){elements, offset}, 8);
        copy_value(offset ? output->data + offset : entry + 8, tag);
    }
    return start + 2;
}

void tags_write(tags *tags, output *output)
{
    static const uint32_t pointers[][2] = {{EXIF_POINTER, IN_EXIF}, {GPS_POINTER, IN_GPS}};
    for (size_t i = 0; i < COUNT(pointers); i++)
        if (place_of(tags, pointers[i][1]) < place_of(tags, pointers[i][1] + IN_EXIF))
            tags_set(tags, pointers[i][0], TYPE_LONG, LITERAL("\0\0\0\0"));
    size_t entries = write_directory(tags, IN_MAIN, 4, output);
    for (size_t i = 0; i < COUNT(pointers); i++)
        write_directory(tags, pointers[i][1],
                        entries + place_of(tags, pointers[i][0]) * ENTRY_SIZE + 8, output);
}
