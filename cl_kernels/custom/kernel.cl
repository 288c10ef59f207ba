/* Calls a user's `filter` for each pixel. Their file comes after this one.
 *
 * A work-group takes a tile, whose size the host defines, and a work-item takes RUN pixels of it at
 * a time. With a small radius the tile and its surroundings first go to fast memory, so that each
 * pixel is loaded and converted once. */

#define RUN (CPU ? TILE_WIDTH : 1)
#define STAGED (KEY_RADIUS <= 8)
#define STAGED_WIDTH ((TILE_WIDTH + 2 * KEY_RADIUS + LANES - 1) / LANES * LANES)
#define LEVEL level_share(white(LOADED_SAMPLE))

/* A CPU's tile is larger than the local memory that some drivers allow. */
#if CPU
#define NEAR private
#else
#define NEAR local
#endif

typedef struct {
    float x, y, width, height;
    /* The rest is not for the user. */
    image weir_image;
    int weir_x, weir_y;
    NEAR const float4 *weir_staged;
    int *weir_strayed;
} picture;

INLINE float4 filter(picture in);

/* Between a pixel's lanes and one float4 for each. */
#if LANES == 1

INLINE void to_colors(pixel p, float4 *colors)
{
    *colors = (float4)(p.r, p.g, p.b, p.a);
}

INLINE pixel from_colors(const float4 *colors)
{
    pixel p = {colors->x, colors->y, colors->z, colors->w};
    return p;
}

#else

/* Transposes the four low halves, and the four high ones. */
INLINE void transpose_halves(float8 *v)
{
    float8 pairs[4];
#pragma unroll
    for (int i = 0; i < 2; i++) {
        pairs[i] = PICK8(v[2 * i], v[2 * i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[i + 2] = PICK8(v[2 * i], v[2 * i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
#pragma unroll
    for (int i = 0; i < 4; i += 2) {
        v[i] = PICK8(pairs[i], pairs[i + 1], 0, 1, 8, 9, 4, 5, 12, 13);
        v[i + 1] = PICK8(pairs[i], pairs[i + 1], 2, 3, 10, 11, 6, 7, 14, 15);
    }
}

INLINE void to_colors(pixel p, float4 *colors)
{
    float8 v[] = {p.r, p.g, p.b, p.a};
    transpose_halves(v);
#pragma unroll
    for (int i = 0; i < 4; i++)
        colors[i] = v[i].lo, colors[i + 4] = v[i].hi;
}

INLINE pixel from_colors(const float4 *colors)
{
    float8 v[4];
#pragma unroll
    for (int i = 0; i < 4; i++)
        v[i] = PICK8(colors[i], colors[i + 4], 0, 1, 2, 3, 4, 5, 6, 7);
    transpose_halves(v);
    pixel p = {v[0], v[1], v[2], v[3]};
    return p;
}

#endif

/* LANES of them, from 0 to 1. */
INLINE void load_colors(image in, int x, int y, float4 *colors)
{
    pixel p = load(in, x, y);
    p.r *= LEVEL, p.g *= LEVEL, p.b *= LEVEL, p.a *= LEVEL;
    to_colors(p, colors);
}

INLINE float4 at(picture in, int dx, int dy)
{
    if ((uint)dx + KEY_RADIUS > 2 * KEY_RADIUS || (uint)dy + KEY_RADIUS > 2 * KEY_RADIUS) {
        *in.weir_strayed = 1;
        dx = dy = 0;
    }
    if (STAGED)
        return in.weir_staged[dy * STAGED_WIDTH + dx];
    float4 colors[LANES];
    load_colors(in.weir_image, in.weir_x + dx, in.weir_y + dy, colors);
    return colors[0];
}

/* Only what the first `columns` and `rows` of the tile can reach. */
INLINE void stage_tile(NEAR float4 *staged, image in, int left, int top, int columns, int rows)
{
    uint across = STAGED_WIDTH / LANES;
    for (uint i = get_local_id(0); i < across * (rows + 2 * KEY_RADIUS); i += get_local_size(0)) {
        int x = i % across * LANES, y = i / across;
        if (x >= columns + 2 * KEY_RADIUS)
            continue;
        float4 colors[LANES];
        load_colors(in, left - KEY_RADIUS + x, top - KEY_RADIUS + y, colors);
#pragma unroll
        for (int lane = 0; lane < LANES; lane++)
            staged[i * LANES + lane] = colors[lane];
    }
}

/* For `count` pixels from (x, y). */
INLINE void filter_run(image in, image out, int x, int y, int count, NEAR const float4 *staged,
                       int *strayed)
{
    float4 colors[RUN];
    float width = in.frame->full_width, height = in.frame->full_height;
    for (int i = 0; i < count; i++) {
        picture here = {x + i, y, width, height, in, x + i, y, staged + (STAGED ? i : 0), strayed};
        colors[i] = filter(here) * white(RESULT_SAMPLE);
    }
    for (int i = count; i % LANES; i++)
        colors[i] = 0.0f;
    for (int i = 0; i < count; i += LANES)
        store(out, x + i, y, from_colors(colors + i));
}

kernel void map(BATCH)
{
    NEAR float4 staged[STAGED ? STAGED_WIDTH * (TILE_HEIGHT + 2 * KEY_RADIUS) : 1];
    image in = INPUT(0, get_global_id(1)), out = OUTPUT(get_global_id(1));
    global frame *f = OUTPUT_FRAME(get_global_id(1));
    int left, top, strayed = 0, across = TILE_WIDTH / RUN;
    bool found = find_tile(f, TILE_WIDTH, TILE_HEIGHT, &left, &top);
    int columns = min(TILE_WIDTH, (int)f->width - left);
    int rows = found ? min(TILE_HEIGHT, (int)f->height - top) : 0;
    left += f->x, top += f->y;
    if (STAGED && found)
        stage_tile(staged, in, left, top, columns, rows);
#if !CPU
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    for (int i = get_local_id(0); i < across * rows; i += get_local_size(0)) {
        int x = i % across, y = i / across;
        int center = STAGED ? (y + KEY_RADIUS) * STAGED_WIDTH + x + KEY_RADIUS : 0;
        if (x < columns)
            filter_run(in, out, left + x, top + y, CPU ? columns : 1, staged + center, &strayed);
    }
    if (strayed)
        atomic_or(&f->status, 1);
}
