/* Reading tables at a different place for each lane. Several fused stages may each bring this file.
 *
 * A grid is a cube of `size` entries a side, with red changing fastest. An entry is four floats. */
#ifndef LOOKUP_CL
#define LOOKUP_CL

typedef struct {
    real r, g, b;
} triple;

#if LANES == 1

typedef int whole;
#define TO_WHOLE convert_int
#define TO_REAL convert_float
#define BITS_OF as_int

INLINE real gather(global const float *table, whole index)
{
    return table[index];
}

INLINE triple grid_entry(global const float4 *grid, real index)
{
    float4 entry = grid[(int)index];
    return (triple){entry.x, entry.y, entry.z};
}

#else

typedef int8 whole;
#define TO_WHOLE convert_int8
#define TO_REAL convert_float8
#define BITS_OF as_int8

/* AVX2's own gather takes twice as long on AMD's processors. */
INLINE real gather(global const float *table, whole index)
{
    uint8 i = as_uint8(index);
    return (real)(table[i.s0], table[i.s1], table[i.s2], table[i.s3], table[i.s4], table[i.s5],
                  table[i.s6], table[i.s7]);
}

/* Eight whole entries and a transposition take a third of the loads of three gathers. */
INLINE triple grid_entry(global const float4 *grid, real index)
{
    uint8 i = as_uint8(TO_WHOLE(index));
#define PAIR(low, high) PICK8(grid[low], grid[high], 0, 1, 2, 3, 4, 5, 6, 7)
    real a = PAIR(i.s0, i.s4), b = PAIR(i.s1, i.s5), c = PAIR(i.s2, i.s6), d = PAIR(i.s3, i.s7);
#undef PAIR
    real near = PICK8(a, b, 0, 8, 1, 9, 4, 12, 5, 13), far = PICK8(c, d, 0, 8, 1, 9, 4, 12, 5, 13);
    real near_blue = PICK8(a, b, 2, 10, 3, 11, 6, 14, 7, 15);
    real far_blue = PICK8(c, d, 2, 10, 3, 11, 6, 14, 7, 15);
    return (triple){PICK8(near, far, 0, 1, 8, 9, 4, 5, 12, 13),
                    PICK8(near, far, 2, 3, 10, 11, 6, 7, 14, 15),
                    PICK8(near_blue, far_blue, 0, 1, 8, 9, 4, 5, 12, 13)};
}

#endif

INLINE real lesser(real a, real b)
{
    return a < b ? a : b;
}

INLINE real greater(real a, real b)
{
    return a > b ? a : b;
}

/* NaN becomes `least`. */
INLINE real held(real value, float least, float most)
{
    return lesser(greater(value, least), most);
}

/* Returns the entry before a position among `size` entries, and leaves the way to the next. */
INLINE real split_position(real *position, float size)
{
    real inside = held(*position, 0.0f, size - 1.0f);
    real entry = TO_REAL(TO_WHOLE(lesser(inside, size - 2.0f)));
    *position = inside - entry;
    return entry;
}

INLINE real between(real from, real to, real share)
{
    return fma(to - from, share, from);
}

INLINE triple between_triples(triple from, triple to, real share)
{
    return (triple){between(from.r, to.r, share), between(from.g, to.g, share),
                    between(from.b, to.b, share)};
}

/* A curve has `size` entries that lie `stride` floats apart. */
INLINE real on_curve(global const float *curve, float size, int stride, real position)
{
    whole index = TO_WHOLE(split_position(&position, size)) * stride;
    return between(gather(curve, index), gather(curve + stride, index), position);
}

/* Returns the first corner of the cell, and leaves the position within it. */
INLINE real find_cell(triple *at, float size)
{
    real r = split_position(&at->r, size), g = split_position(&at->g, size);
    return fma(fma(split_position(&at->b, size), (real)size, g), (real)size, r);
}

INLINE triple add_entry(triple sum, global const float4 *grid, real index, real weight)
{
    triple entry = grid_entry(grid, index);
    return (triple){fma(entry.r, weight, sum.r), fma(entry.g, weight, sum.g),
                    fma(entry.b, weight, sum.b)};
}

/* Walks from the cell's first corner to its last along the axes, the largest fraction first. */
INLINE triple tetrahedral(global const float4 *grid, float size, triple at)
{
    real red = 1.0f, green = size, blue = size * size;
    real first = find_cell(&at, size), last = first + (red + green + blue);
    real low = lesser(at.r, at.g), high = greater(at.r, at.g);
    real least = lesser(low, at.b), most = greater(high, at.b);
    real middle = greater(low, lesser(high, at.b));
    real second = first + (at.r == most ? red : at.g == most ? green : blue);
    real third = last - (at.b == least ? blue : at.g == least ? green : red);

    triple sum = add_entry((triple){0.0f, 0.0f, 0.0f}, grid, first, 1.0f - most);
    sum = add_entry(sum, grid, second, most - middle);
    sum = add_entry(sum, grid, third, middle - least);
    return add_entry(sum, grid, last, least);
}

INLINE triple along_red(global const float4 *grid, real index, real share)
{
    return between_triples(grid_entry(grid, index), grid_entry(grid + 1, index), share);
}

INLINE triple bilinear_face(global const float4 *grid, int size, real index, triple at)
{
    return between_triples(along_red(grid, index, at.r), along_red(grid + size, index, at.r), at.g);
}

INLINE triple trilinear(global const float4 *grid, float size, triple at)
{
    real first = find_cell(&at, size);
    return between_triples(bilinear_face(grid, size, first, at),
                           bilinear_face(grid + (int)(size * size), size, first, at), at.b);
}

#endif
