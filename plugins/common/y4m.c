/* The line that begins a YUV4MPEG2 stream. */
#include <stdio.h>
#include <stdlib.h>

#include "y4m.h"

#define DIGITS "0123456789"

static const y4m_layout layouts[] = {
    {"420jpeg", true, 1, 1, true},   {"420", true, 1, 1, true},  {"420mpeg2", true, 1, 1, false},
    {"420paldv", true, 1, 1, false}, {"422", true, 1, 0, false}, {"444", true, 0, 0, false},
    {"mono", false, 0, 0, false},
};

const y4m_layout *y4m_layout_named(const char *name)
{
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        if (strcmp(layouts[i].name, name) == 0)
            return &layouts[i];
    return NULL;
}

/* 0 unless it is digits up to `end`. */
static uint32_t number_until(const char *text, char end)
{
    size_t length = strspn(text, DIGITS);
    unsigned long long value = length <= 10 && text[length] == end ? strtoull(text, NULL, 10) : 0;
    return value <= INT32_MAX ? (uint32_t)value : 0;
}

static weir_ratio ratio_of(const char *text)
{
    uint32_t above = number_until(text, ':');
    uint32_t below = above ? number_until(strchr(text, ':') + 1, '\0') : 0;
    return (weir_ratio){below ? above : 0, below};
}

/* Deeper samples are named as in 422p10 and mono16. */
static bool read_layout(const char *tag, y4m_header *header)
{
    header->bits = 8;
    if ((header->layout = y4m_layout_named(tag)))
        return true;
    bool mono = strncmp(tag, "mono", 4) == 0;
    if (strlen(tag) < 5 || (!mono && tag[3] != 'p'))
        return false;
    header->layout = y4m_layout_named(mono ? "mono" : (char[]){tag[0], tag[1], tag[2], 0});
    header->bits = (int)number_until(tag + 4, '\0');
    return header->layout && header->bits > 8 && header->bits <= 16;
}

weir_status y4m_parse(const char *data, size_t size, y4m_header *header, weir_error *error)
{
    const char *end = memchr(data, '\n', size < Y4M_LONGEST_LINE ? size : Y4M_LONGEST_LINE);
    if (!end)
        return weir_fail(error, WEIR_FAILED, "the Y4M header does not end");
    *header = (y4m_header){.interlacing = 'p', layouts, 8, .size = (size_t)(end - data) + 1};
    char line[Y4M_LONGEST_LINE] = "";
    memcpy(line, data, (size_t)(end - data));
    for (char *rest = line + strlen(Y4M_SIGNATURE), *tag; (tag = strsep(&rest, " "));) {
        if (*tag == 'W' || *tag == 'H')
            *(*tag == 'W' ? &header->width : &header->height) = number_until(tag + 1, '\0');
        else if (*tag == 'F' || *tag == 'A')
            *(*tag == 'F' ? &header->rate : &header->aspect) = ratio_of(tag + 1);
        else if (*tag == 'I' && (tag[1] == 't' || tag[1] == 'b'))
            header->interlacing = tag[1];
        else if (*tag == 'C' && !read_layout(tag + 1, header))
            return weir_fail(error, WEIR_FAILED,
                             "Y4M with the colours %.20s cannot be read; try -pix_fmt yuv444p",
                             tag);
        header->full_range |= strcmp(tag, "XCOLORRANGE=FULL") == 0;
    }
    if (!header->width || !header->height || header->width > WEIR_MAX_SIDE ||
        header->height > WEIR_MAX_SIDE)
        return weir_fail(error, WEIR_FAILED, "the Y4M header has no usable size");
    return WEIR_OK;
}

size_t y4m_print(const y4m_header *header, char *line)
{
    char depth[16] = "";
    if (header->bits > 8)
        snprintf(depth, sizeof depth, "%s%d", header->layout->has_color ? "p" : "", header->bits);
    return (size_t)snprintf(line, Y4M_LONGEST_LINE,
                            Y4M_SIGNATURE "W%u H%u F%u:%u I%c A%u:%u C%s%s XCOLORRANGE=%s\n",
                            header->width, header->height, header->rate.above, header->rate.below,
                            header->interlacing, header->aspect.above, header->aspect.below,
                            header->layout->name, depth, header->full_range ? "FULL" : "LIMITED");
}

size_t y4m_color_width(const y4m_header *header)
{
    int half = header->layout->half_width;
    return header->layout->has_color ? (header->width + (size_t)half) >> half : 0;
}

size_t y4m_color_height(const y4m_header *header)
{
    int half = header->layout->half_height;
    return (header->height + (size_t)half) >> half;
}

size_t y4m_frame_size(const y4m_header *header)
{
    size_t samples = (size_t)header->width * header->height +
                     2 * y4m_color_width(header) * y4m_color_height(header);
    return header->bits > 8 ? 2 * samples : samples;
}
