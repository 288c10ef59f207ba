/* How the colour maps split their work: a work-group takes a tile, in which its work-items take
 * turns along each row, with a run of pixels at a turn. The host's side is tiles.h.
 *
 * On a GPU a run is four pixels, which make whole words. On a CPU it is long, and is loaded,
 * changed and stored in separate loops, each short enough for the processor to overlap its turns.
 */

#define TILE_WIDTH (CPU ? 2048 : 512)
#define TILE_HEIGHT (CPU ? 32 : 8)
#define RUN (CPU ? 32 : 4) /* of `pixel` */

typedef struct {
    int x, y, left, right, bottom;
} walk;

/* There are pixels left while y is less than `bottom`. */
INLINE walk begin_walk(global const frame *f)
{
    int left, top;
    find_tile(f, TILE_WIDTH, TILE_HEIGHT, &left, &top);
    int x = left + get_local_id(0) * RUN * LANES, right = min(left + TILE_WIDTH, (int)f->width);
    int bottom = x < right ? min(top + TILE_HEIGHT, (int)f->height) : top;
    return (walk){x, f->y + top, x, right, f->y + bottom};
}

INLINE void advance(walk *at)
{
    at->x += get_local_size(0) * RUN * LANES;
    if (at->x >= at->right) {
        at->x = at->left;
        at->y++;
    }
}

#if CPU
#define EACH_OF_RUN(i, at) for (int i = 0; i < min(RUN, (at.right - at.x + LANES - 1) / LANES); i++)
#else
#define EACH_OF_RUN(i, at) _Pragma("unroll") for (int i = 0; i < RUN; i++)
#endif

INLINE void load_run(image in, walk at, pixel *run)
{
    EACH_OF_RUN (i, at)
        run[i] = load(in, at.x + i * LANES, at.y);
}

INLINE void store_run(image out, walk at, const pixel *run)
{
#if CPU
    EACH_OF_RUN (i, at)
        store(out, at.x + i * LANES, at.y, run[i]);
#else
    store_four(out, at.x, at.y, run);
#endif
}
