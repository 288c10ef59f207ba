/* The reduced picture on which the horizon is sought, and the kernel that makes it.
 *
 * A cell is the mean of a block of pixels. A plane holds a value for each cell of a round's items,
 * column by column. The items of a round lie along dimension 1. The host's side is cells.h. */

#define MOST_ROWS 768
#define BAND 16 /* columns */

/* What a perfect edge earns in one column. */
#define COST_UNIT 1024

typedef struct {
    uint item;
    int width, height;             /* in cells */
    int block_width, block_height; /* in pixels */
    uint first_cell;               /* in a plane */
    uint first_column;             /* in the batch's paths and rows */
} layout;

/* Where a column begins in a plane. Edges are replicated. */
INLINE uint column_start(global const layout *cells, int x)
{
    return cells->first_cell + clamp(x, 0, cells->width - 1) * cells->height;
}

typedef struct {
    int red, green, blue;
} color;

INLINE color unpack_color(uint word)
{
    color unpacked = {word & 255, word >> 8 & 255, word >> 16};
    return unpacked;
}

INLINE int step_size(color step)
{
    return abs(step.red) + abs(step.green) + abs(step.blue);
}

INLINE int to_level(float sample)
{
    if (LOADED_SAMPLE == F32)
        return sample > 0.0f ? (int)NEAREST((sample < 1.0f ? sample : 1.0f) * 255.0f) : 0;
    return LOADED_SAMPLE == U16 ? ((int)sample + 128) / 257 : (int)sample;
}

/* In 8 bits, whatever the sample type. */
INLINE color load_color(image in, int x, int y)
{
    pixel p = load(in, x, y);
    color loaded = {to_level(p.r), to_level(p.g), to_level(p.b)};
    return loaded;
}

INLINE uint mean_of_block(image in, int left, int top, int width, int height)
{
    width = min(width, (int)in.frame->width - left);
    height = min(height, (int)in.frame->height - top);
    uint count = width * height, red = count / 2, green = red, blue = red;
    for (int y = top; y < top + height; y++) {
        for (int x = left; x < left + width; x++) {
            color one = load_color(in, x, y);
            red += one.red;
            green += one.green;
            blue += one.blue;
        }
    }
    return red / count | green / count << 8 | blue / count << 16;
}

/* A work-group takes a band of columns, and its work-items take turns along the band's rows. */
kernel void reduce_to_cells(BATCH, global const layout *layouts, global uint *colors)
{
    global const layout *cells = layouts + get_group_id(1);
    image in = INPUT(0, cells->item);
    int width = cells->block_width, height = cells->block_height;
    for (int i = get_local_id(0); i < BAND * cells->height; i += get_local_size(0)) {
        int x = get_group_id(0) * BAND + i % BAND, y = i / BAND;
        if (x < cells->width)
            colors[column_start(cells, x) + y] =
                mean_of_block(in, x * width, y * height, width, height);
    }
}
