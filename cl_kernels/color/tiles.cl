/* How the colour maps split their work: a work-group takes a tile, in which its work-items take
 * turns along each row, LANES pixels at a time. The host's side is tiles.h. */

#define TILE_WIDTH (CPU ? 2048 : 256)
#define TILE_HEIGHT 32

typedef struct {
    int x, y, left, right, bottom;
} walk;

/* There are pixels left while y is less than `bottom`. */
INLINE walk begin_walk(global const frame *f)
{
    int left, top;
    find_tile(f, TILE_WIDTH, TILE_HEIGHT, &left, &top);
    int x = left + get_local_id(0) * LANES, right = min(left + TILE_WIDTH, (int)f->width);
    int bottom = x < right ? min(top + TILE_HEIGHT, (int)f->height) : top;
    return (walk){x, f->y + top, x, right, f->y + bottom};
}

INLINE void advance(walk *at)
{
    at->x += get_local_size(0) * LANES;
    if (at->x >= at->right) {
        at->x = at->left;
        at->y++;
    }
}
