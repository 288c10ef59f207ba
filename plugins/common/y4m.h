/* The line that begins a YUV4MPEG2 stream. */
#ifndef COMMON_Y4M_H
#define COMMON_Y4M_H

#include <string.h>

#include <weir/item.h>

#define Y4M_SIGNATURE "YUV4MPEG2 "
#define Y4M_FRAME "FRAME\n"
#define NOT_A_STILL "this is a video; name it as an input of its own to read every frame"

enum {
    Y4M_LONGEST_LINE = 1024
};

typedef struct y4m_layout {
    const char *name;
    bool has_color;
    int half_width, half_height; /* of the two colour planes: 0 or 1 */
    bool centred;                /* their samples lie between two columns, not on the left one */
} y4m_layout;

typedef struct y4m_header {
    uint32_t width, height;
    weir_ratio rate, aspect;
    char interlacing;
    const y4m_layout *layout;
    int bits; /* more than 8 take two bytes, the low one first */
    bool full_range;
    size_t size; /* of the line, with its break */
} y4m_header;

static inline bool y4m_begins(const char *data, size_t size)
{
    return size >= strlen(Y4M_SIGNATURE) && !memcmp(data, Y4M_SIGNATURE, strlen(Y4M_SIGNATURE));
}

/* Of a stream that `y4m_begins`. */
weir_status y4m_parse(const char *data, size_t size, y4m_header *header, weir_error *error);
/* Into Y4M_LONGEST_LINE bytes. */
size_t y4m_print(const y4m_header *header, char *line);
/* NULL for an unknown one. */
const y4m_layout *y4m_layout_named(const char *name);

/* In samples. The first plane is luma, and the other two are alike. */
size_t y4m_color_width(const y4m_header *header);
size_t y4m_color_height(const y4m_header *header);
/* The bytes of all planes. */
size_t y4m_frame_size(const y4m_header *header);

#endif
