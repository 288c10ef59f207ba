/* Division, roots and powers that give the same bits on every device, which the built-in ones do
 * not. They use only multiplication, addition and fma, on normal numbers from 2^-60 to 2^60.
 *
 * On a CPU this is included again: over float for fragments that branch, and for wide.cl. */
#ifdef WIDE_LANES
#define BITS int16
#define AS_BITS as_int16
#define AS_REAL as_float16
#elif LANES == 1 || defined(real)
#define BITS int
#define AS_BITS as_int
#define AS_REAL as_float
#else
#define BITS int8
#define AS_BITS as_int8
#define AS_REAL as_float8
#endif
#if LANES == 1
#define ARITHMETIC INLINE real
#else
#define ARITHMETIC INLINE __attribute__((overloadable)) real
#endif

/* A guess from the exponent's bits is within an eighth, and each of Newton's steps squares that. */
ARITHMETIC weir_reciprocal(real x)
{
    real y = AS_REAL(0x7ef311c7 - AS_BITS(x)), one = 1.0f;
    y = fma(y, fma(-x, y, one), y);
    y = fma(y, fma(-x, y, one), y);
    return fma(y, fma(-x, y, one), y);
}

/* For y > 0. A quotient that a float can hold comes out exactly. */
ARITHMETIC weir_divide(real x, real y)
{
    real inverse = weir_reciprocal(y), quotient = x * inverse;
    return fma(fma(-quotient, y, x), inverse, quotient);
}

/* Within one unit in the last place; 0 for an x below the range. */
ARITHMETIC weir_sqrt(real x)
{
    real y = AS_REAL(0x5f375a86 - (AS_BITS(x) >> 1)), minus_half = x * -0.5f, zero = 0.0f;
    y *= fma(minus_half * y, y, (real)1.5f);
    y *= fma(minus_half * y, y, (real)1.5f);
    real root = x * y;
    return x >= 0x1p-120f ? fma(fma(-root, root, x), y * 0.5f, root) : zero;
}

/* For x > 0, as e + log2(m) with m within a factor of sqrt 2 of 1, by the series of artanh. */
ARITHMETIC weir_log2(real x)
{
    BITS exponent = (AS_BITS(x) - 0x3f3504f3) >> 23;
    real m = AS_REAL(AS_BITS(x) - exponent * (1 << 23));
    real s = (m - 1.0f) * weir_reciprocal(m + 1.0f), square = s * s;
    real sum = fma(square, (real)0.32059890f, (real)0.41219858f);
    sum = fma(square, sum, (real)0.57707802f);
    sum = fma(square, sum, (real)0.96179669f);
    sum = fma(square, sum, (real)2.88539008f);
    return fma(s, sum, AS_REAL(0x4b400000 + exponent) - 0x1.8p23f);
}

/* Held between 2^-125 and 2^127. The fraction, at most a half, goes by Taylor's series. */
ARITHMETIC weir_exp2(real x)
{
    real least = -125.0f, most = 127.0f;
    x = x > least ? x : least;
    x = x < most ? x : most;
    real shifted = x + 0x1.8p23f, f = x - (shifted - 0x1.8p23f);
    real sum = fma(f, (real)1.52527338e-5f, (real)1.54035304e-4f);
    sum = fma(f, sum, (real)1.33335581e-3f);
    sum = fma(f, sum, (real)9.61812911e-3f);
    sum = fma(f, sum, (real)5.55041087e-2f);
    sum = fma(f, sum, (real)2.40226507e-1f);
    sum = fma(f, sum, (real)6.93147181e-1f);
    sum = fma(f, sum, (real)1.0f);
    return AS_REAL(AS_BITS(sum) + (AS_BITS(shifted) - 0x4b400000) * (1 << 23));
}

/* 0 unless x > 0. */
ARITHMETIC weir_pow(real x, real y)
{
    real zero = 0.0f;
    return x >= FLT_MIN ? weir_exp2(y * weir_log2(x)) : zero;
}

#undef BITS
#undef AS_BITS
#undef AS_REAL
#undef ARITHMETIC
