/* The median of a square. Up to 5 by 5 it is a sorting network, most of which the compiler drops
 * as unused; beyond that it is found a bit at a time, by counting. */
#define SIDE (2 * REACH_X + 1)

INLINE void order(cells *a, cells *b)
{
    cells least = lesser(*a, *b);
    *b = greater(*a, *b);
    *a = least;
}

INLINE cells middle(cells a, cells b, cells c)
{
    return greater(lesser(a, b), lesser(greater(a, b), c));
}

/* SIDE values that lie `step` apart. */
INLINE void sort(cells *v, int step)
{
#define ORDER(i, j) order(v + (i)*step, v + (j)*step)
#if PAIRS /* where the least of three, and an exclusive or of three, are one instruction each */
    cells a = v[0], b = v[step], c = v[2 * step];
    v[0] = lesser(lesser(a, b), c);
    v[2 * step] = greater(greater(b, c), a);
    v[step] = a ^ b ^ c ^ v[0] ^ v[2 * step];
#elif SIDE == 3
    ORDER(0, 1), ORDER(1, 2), ORDER(0, 1);
#else
    ORDER(0, 1), ORDER(3, 4), ORDER(2, 4), ORDER(2, 3), ORDER(0, 3);
    ORDER(0, 2), ORDER(1, 4), ORDER(1, 3), ORDER(1, 2);
#endif
}

#if SIDE <= 5

/* Once the rows and then the columns are sorted, the median is on or beside the rising diagonal. */
INLINE cells window(place_in_tile at)
{
    cells v[SIDE * SIDE];
#pragma unroll
    for (int i = 0; i < SIDE * SIDE; i++)
        v[i] = TAP(at, i % SIDE - REACH_X, i / SIDE - REACH_Y);
#pragma unroll
    for (int i = 0; i < SIDE; i++)
        sort(v + i * SIDE, 1);
#pragma unroll
    for (int i = 0; i < SIDE; i++)
        sort(v + i, SIDE);
#if SIDE == 3
    return middle(v[2], v[4], v[6]);
#else
    cells above = greater(greater(v[3], v[7]), greater(v[11], v[15]));
    cells below = lesser(lesser(v[9], v[13]), lesser(v[17], v[21]));
    sort(v + 4, 4);
    return middle(above, v[12], below);
#endif
}

#else

/* The median is the largest value that at most half of the cells are below. A count might overflow
 * its lane, so it goes in two parts: `eights` of cells, and the `rest`. */
INLINE cells window(place_in_tile at)
{
    cells found = (cell)0, zero = (cell)0, one = (cell)1;
    cells half_in_eights = (cell)(SIDE * SIDE / 16), half_rest = (cell)(SIDE * SIDE / 2 % 8);
#pragma unroll 1
    for (int bit = 8 * sizeof(cell) - 1; bit >= 0; bit--) {
        cells guess = found | (cell)(1u << bit), eights = zero, rest = zero;
#pragma unroll 1
        for (int dy = -REACH_Y; dy <= REACH_Y; dy++) {
#pragma unroll
            for (int dx = -REACH_X; dx <= REACH_X; dx++)
                rest += TAP(at, dx, dy) < guess ? one : zero;
            eights += rest >> 3;
            rest &= (cell)7;
        }
        eights += rest > half_rest ? one : zero;
        found = eights <= half_in_eights ? guess : found;
    }
    return found;
}

#endif
