/* Reading tables at a different place for each lane.
 *
 * Several fused stages may each bring this file, and its names share a program with any map's.
 * A grid is a cube of `size` entries a side, with red changing fastest. An entry is four floats. */
#ifndef LOOKUP_CL
#define LOOKUP_CL

typedef struct {
    real r, g, b;
} table_color;

#if LANES == 1

typedef int table_index;
#define TO_INDEX convert_int
#define FROM_INDEX convert_float
#define AS_INDEX as_int

INLINE real table_gather(global const float *table, table_index index)
{
    return table[index];
}

INLINE table_color grid_entry(global const float4 *grid, real index)
{
    float4 entry = grid[(int)index];
    return (table_color){entry.x, entry.y, entry.z};
}

#else

typedef int8 table_index;
#define TO_INDEX convert_int8
#define FROM_INDEX convert_float8
#define AS_INDEX as_int8

/* AVX2's own gather takes twice as long on AMD's processors. */
INLINE real table_gather(global const float *table, table_index index)
{
    uint8 i = as_uint8(index);
    return (real)(table[i.s0], table[i.s1], table[i.s2], table[i.s3], table[i.s4], table[i.s5],
                  table[i.s6], table[i.s7]);
}

/* Eight whole entries and a transposition take a third of the loads of three gathers. */
INLINE table_color grid_entry(global const float4 *grid, real index)
{
    uint8 i = as_uint8(TO_INDEX(index));
#define PAIR(low, high) PICK8(grid[low], grid[high], 0, 1, 2, 3, 4, 5, 6, 7)
    real a = PAIR(i.s0, i.s4), b = PAIR(i.s1, i.s5), c = PAIR(i.s2, i.s6), d = PAIR(i.s3, i.s7);
#undef PAIR
    real near = PICK8(a, b, 0, 8, 1, 9, 4, 12, 5, 13), far = PICK8(c, d, 0, 8, 1, 9, 4, 12, 5, 13);
    real near_blue = PICK8(a, b, 2, 10, 3, 11, 6, 14, 7, 15);
    real far_blue = PICK8(c, d, 2, 10, 3, 11, 6, 14, 7, 15);
    return (table_color){PICK8(near, far, 0, 1, 8, 9, 4, 5, 12, 13),
                         PICK8(near, far, 2, 3, 10, 11, 6, 7, 14, 15),
                         PICK8(near_blue, far_blue, 0, 1, 8, 9, 4, 5, 12, 13)};
}

#endif

INLINE real table_min(real a, real b)
{
    return a < b ? a : b;
}

INLINE real table_max(real a, real b)
{
    return a > b ? a : b;
}

/* NaN becomes `least`. */
INLINE real table_clamp(real value, float least, float most)
{
    return table_min(table_max(value, least), most);
}

/* Returns the entry before a position among `size` entries, and leaves the way to the next. */
INLINE real table_split(real *position, float size)
{
    real inside = table_clamp(*position, 0.0f, size - 1.0f);
    real entry = FROM_INDEX(TO_INDEX(table_min(inside, size - 2.0f)));
    *position = inside - entry;
    return entry;
}

INLINE real table_mix(real from, real to, real share)
{
    return fma(to - from, share, from);
}

INLINE table_color table_mix_colors(table_color from, table_color to, real share)
{
    return (table_color){table_mix(from.r, to.r, share), table_mix(from.g, to.g, share),
                         table_mix(from.b, to.b, share)};
}

/* A curve has `size` entries that lie `stride` floats apart. */
INLINE real table_curve(global const float *curve, float size, int stride, real position)
{
    table_index index = TO_INDEX(table_split(&position, size)) * stride;
    return table_mix(table_gather(curve, index), table_gather(curve + stride, index), position);
}

/* Returns the first corner of the cell, and leaves the position within it. */
INLINE real grid_cell(table_color *at, float size)
{
    real r = table_split(&at->r, size), g = table_split(&at->g, size);
    return fma(fma(table_split(&at->b, size), (real)size, g), (real)size, r);
}

INLINE table_color grid_add(table_color sum, global const float4 *grid, real index, real weight)
{
    table_color entry = grid_entry(grid, index);
    return (table_color){fma(entry.r, weight, sum.r), fma(entry.g, weight, sum.g),
                         fma(entry.b, weight, sum.b)};
}

/* Walks from the cell's first corner to its last along the axes, the largest fraction first. */
INLINE table_color grid_tetrahedral(global const float4 *grid, float size, table_color at)
{
    real red = 1.0f, green = size, blue = size * size;
    real first = grid_cell(&at, size), last = first + (red + green + blue);
    real low = table_min(at.r, at.g), high = table_max(at.r, at.g);
    real least = table_min(low, at.b), most = table_max(high, at.b);
    real middle = table_max(low, table_min(high, at.b));
    real second = first + (at.r == most ? red : at.g == most ? green : blue);
    real third = last - (at.b == least ? blue : at.g == least ? green : red);

    table_color sum = grid_add((table_color){0.0f, 0.0f, 0.0f}, grid, first, 1.0f - most);
    sum = grid_add(sum, grid, second, most - middle);
    sum = grid_add(sum, grid, third, middle - least);
    return grid_add(sum, grid, last, least);
}

INLINE table_color grid_edge(global const float4 *grid, real index, real share)
{
    return table_mix_colors(grid_entry(grid, index), grid_entry(grid + 1, index), share);
}

INLINE table_color grid_face(global const float4 *grid, int size, real index, table_color at)
{
    return table_mix_colors(grid_edge(grid, index, at.r), grid_edge(grid + size, index, at.r),
                            at.g);
}

INLINE table_color grid_trilinear(global const float4 *grid, float size, table_color at)
{
    real first = grid_cell(&at, size);
    return table_mix_colors(grid_face(grid, size, first, at),
                            grid_face(grid + (int)(size * size), size, first, at), at.b);
}

#endif
