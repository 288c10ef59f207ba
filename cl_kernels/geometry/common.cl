/* What the geometry kernels share. The host defines BACKGROUND and the size of a tile. */

/* Whether pixels may be moved as bytes. Floats go the long way, which clears their NaNs. */
#define PLAIN \
    (!FUSED_LOAD && !FUSED_STORE && INPUT0_CHANNELS == OUTPUT_CHANNELS && OUTPUT_SAMPLE != F32)

#if LANES == 1
typedef int integers;
#define LANE_NUMBERS 0
#else
typedef int8 integers;
#define LANE_NUMBERS ((int8)(0, 1, 2, 3, 4, 5, 6, 7))
#endif

/* In the whole output; right and bottom are one past the last. */
typedef struct {
    int left, top, right, bottom;
} tile;

/* This work-group's, or false if it has none. */
INLINE bool take_tile(global const frame *f, tile *t)
{
    int x, y;
    bool found = find_tile(f, TILE_WIDTH, TILE_HEIGHT, &x, &y);
    t->left = f->x + x;
    t->top = f->y + y;
    t->right = f->x + min(x + TILE_WIDTH, (int)f->width);
    t->bottom = f->y + min(y + TILE_HEIGHT, (int)f->height);
    return found;
}

/* Puts the background in the lanes that are `outside`. */
INLINE pixel with_background(pixel p, integers outside)
{
    float top = white(RESULT_SAMPLE);
    p.r = outside ? (real)color_channel(BACKGROUND, 0, top) : p.r;
    p.g = outside ? (real)color_channel(BACKGROUND, 1, top) : p.g;
    p.b = outside ? (real)color_channel(BACKGROUND, 2, top) : p.b;
    p.a = outside ? (real)color_channel(BACKGROUND, 3, top) : p.a;
    return p;
}
