/* libjpeg's slow integer DCT in one dimension: forward, inverse, and inverse to fewer samples.
 *
 * The weights are its 13-bit constants multiplied out, which changes no result since nothing is
 * rounded in between. Each function works in place on values that lie `step` apart. */

#define V(i) v[(i)*step]

constant uchar zigzag[64] = {0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,
                             12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6,  7,  14, 21, 28,
                             35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51,
                             58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};

/* Between the odd frequencies and the differences of mirrored samples, either way. */
INLINE int4 turn_odd(int a, int b, int c, int d)
{
    return (int4)(11363 * a + 9633 * b + 6437 * c + 2260 * d,
                  9633 * a - 2259 * b - 11362 * c - 6436 * d,
                  6437 * a - 11362 * b + 2261 * c + 9633 * d,
                  2260 * a - 6436 * b + 9633 * c - 11363 * d);
}

/* Likewise for frequencies 2 and 6. */
INLINE int2 turn_even(int a, int b)
{
    return (int2)(10703 * a + 4433 * b, 4433 * a - 10704 * b);
}

INLINE void forward_8(int *v, int step, int shift)
{
    int half_up = 1 << (shift - 1);
    int a = V(0) + V(7), b = V(1) + V(6), c = V(2) + V(5), d = V(3) + V(4);
    int4 odd = turn_odd(V(0) - V(7), V(1) - V(6), V(2) - V(5), V(3) - V(4));
    int2 even = turn_even(a - d, b - c);
    V(0) = (8192 * (a + d + b + c) + half_up) >> shift;
    V(4) = (8192 * (a + d - b - c) + half_up) >> shift;
    V(2) = (even.x + half_up) >> shift;
    V(6) = (even.y + half_up) >> shift;
    V(1) = (odd.x + half_up) >> shift;
    V(3) = (odd.y + half_up) >> shift;
    V(5) = (odd.z + half_up) >> shift;
    V(7) = (odd.w + half_up) >> shift;
}

INLINE void mirror(int *v, int step, int i, int side, int even, int odd, int shift)
{
    V(i) = (even + odd) >> shift;
    V(side - 1 - i) = (even - odd) >> shift;
}

/* Leaves `side` samples, with `offset` added to them. */
INLINE void inverse(int *v, int step, int side, int shift, int offset)
{
    int level = 8192 * V(0) + (2 * offset + 1) * (1 << (shift - 1));
    if (side == 8) {
        int4 odd = turn_odd(V(1), V(3), V(5), V(7));
        int2 even = turn_even(V(2), V(6));
        int outer = level + 8192 * V(4), inner = level - 8192 * V(4);
        mirror(v, step, 0, side, outer + even.x, odd.x, shift);
        mirror(v, step, 1, side, inner + even.y, odd.y, shift);
        mirror(v, step, 2, side, inner - even.y, odd.z, shift);
        mirror(v, step, 3, side, outer - even.x, odd.w, shift);
    } else if (side == 4) {
        int even = 15137 * V(2) - 6270 * V(6);
        int outer = 20995 * V(1) + 7373 * V(3) - 4926 * V(5) - 4176 * V(7);
        int inner = 8697 * V(1) - 17799 * V(3) + 11893 * V(5) - 1730 * V(7);
        mirror(v, step, 0, side, 2 * level + even, outer, shift + 1);
        mirror(v, step, 1, side, 2 * level - even, inner, shift + 1);
    } else if (side == 2) {
        int odd = 29692 * V(1) - 10426 * V(3) + 6967 * V(5) - 5906 * V(7);
        mirror(v, step, 0, side, 4 * level, odd, shift + 2);
    } else {
        V(0) = level >> shift;
    }
}

#undef V
