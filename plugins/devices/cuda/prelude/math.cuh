/* The mathematical constants and functions. */

#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define FLT_MAX_10_EXP 38
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MIN_EXP (-125)
#define FLT_RADIX 2
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define MAXFLOAT FLT_MAX
#define HUGE_VALF __int_as_float(0x7f800000)
#define INFINITY HUGE_VALF
#define NAN __int_as_float(0x7fffffff)

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI (1 / M_PI)
#define M_2_PI (2 / M_PI)
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 (M_SQRT2 / 2)
#define M_E_F ((float)M_E)
#define M_LOG2E_F ((float)M_LOG2E)
#define M_LOG10E_F ((float)M_LOG10E)
#define M_LN2_F ((float)M_LN2)
#define M_LN10_F ((float)M_LN10)
#define M_PI_F ((float)M_PI)
#define M_PI_2_F ((float)M_PI_2)
#define M_PI_4_F ((float)M_PI_4)
#define M_1_PI_F ((float)M_1_PI)
#define M_2_PI_F ((float)M_2_PI)
#define M_2_SQRTPI_F ((float)M_2_SQRTPI)
#define M_SQRT2_F ((float)M_SQRT2)
#define M_SQRT1_2_F ((float)M_SQRT1_2)

/* One that CUDA has too. */
#define WEIR_FROM_CUDA(name) \
    template <class... Numbers, WEIR_IF(weir_widest<Numbers...>() == 1), \
              class = decltype(::name##f(Numbers()...))> \
    WEIR_INLINE auto name(Numbers... numbers) \
    { \
        if constexpr (sizeof(WEIR_AS_REAL) == sizeof(float)) \
            return ::name##f(numbers...); \
        else \
            return ::name((double)numbers...); \
    } \
    WEIR_LIFT(name)

#define WEIR_FOUR(F, a, b, c, d) \
    F(a); \
    F(b); \
    F(c); \
    F(d)
WEIR_FOUR(WEIR_FROM_CUDA, sin, cos, tan, atan2);
WEIR_FOUR(WEIR_FROM_CUDA, asin, acos, atan, hypot);
WEIR_FOUR(WEIR_FROM_CUDA, sinh, cosh, tanh, sinpi);
WEIR_FOUR(WEIR_FROM_CUDA, asinh, acosh, atanh, cospi);
WEIR_FOUR(WEIR_FROM_CUDA, exp, exp2, exp10, expm1);
WEIR_FOUR(WEIR_FROM_CUDA, log, log2, log10, log1p);
WEIR_FOUR(WEIR_FROM_CUDA, pow, sqrt, rsqrt, cbrt);
WEIR_FOUR(WEIR_FROM_CUDA, floor, ceil, trunc, rint);
WEIR_FOUR(WEIR_FROM_CUDA, round, fmod, remainder, fma);
WEIR_FOUR(WEIR_FROM_CUDA, fabs, fmin, fmax, fdim);
WEIR_FOUR(WEIR_FROM_CUDA, erf, erfc, tgamma, lgamma);
WEIR_FOUR(WEIR_FROM_CUDA, copysign, nextafter, logb, ilogb);

WEIR_REAL(mad, fma(a, b, c), T a, T b, T c);
WEIR_REAL(powr, x < 0 ? NAN : pow(x, y), T x, T y);
WEIR_REAL(pown, pow(x, (T)n), T x, int n);
WEIR_REAL(rootn, n % 2 ? copysign(pow(fabs(x), T(1) / n), x) : pow(x, T(1) / n), T x, int n);
WEIR_REAL(ldexp, ::ldexp(x, n), T x, int n);
WEIR_REAL(tanpi, sinpi(x) / cospi(x), T x);
WEIR_REAL(asinpi, asin(x) * (T)M_1_PI, T x);
WEIR_REAL(acospi, acos(x) * (T)M_1_PI, T x);
WEIR_REAL(atanpi, atan(x) * (T)M_1_PI, T x);
WEIR_REAL(atan2pi, atan2(y, x) * (T)M_1_PI, T y, T x);
WEIR_REAL(maxmag, fabs(x) == fabs(y) ? fmax(x, y) : (fabs(x) > fabs(y) || y != y ? x : y), T x,
          T y);
WEIR_REAL(minmag, fabs(x) == fabs(y) ? fmin(x, y) : (fabs(x) < fabs(y) || y != y ? x : y), T x,
          T y);

template <class T> WEIR_INLINE T fract(T x, T *whole)
{
    *whole = floor(x);
    return fmin(x - *whole, 0x1.fffffep-1f);
}

template <class T> WEIR_INLINE T modf(T x, T *whole)
{
    *whole = trunc(x);
    return copysign(x - *whole, x);
}

template <class T> WEIR_INLINE T sincos(T x, T *cosine)
{
    *cosine = cos(x);
    return sin(x);
}

using ::frexp;

#define WEIR_ROUGH(name, value, ...) \
    WEIR_REAL(native_##name, value, __VA_ARGS__); \
    WEIR_REAL(half_##name, value, __VA_ARGS__)
#define WEIR_ROUGH_FROM_CUDA(name) WEIR_ROUGH(name, __##name##f(x), T x)
WEIR_FOUR(WEIR_ROUGH_FROM_CUDA, sin, cos, tan, exp);
WEIR_FOUR(WEIR_ROUGH_FROM_CUDA, exp10, log, log2, log10);
WEIR_ROUGH(exp2, exp2(x), T x);
WEIR_ROUGH(sqrt, sqrt(x), T x);
WEIR_ROUGH(rsqrt, rsqrt(x), T x);
WEIR_ROUGH(recip, __fdividef(1, x), T x);
WEIR_ROUGH(divide, __fdividef(x, y), T x, T y);
WEIR_ROUGH(powr, __powf(x, y), T x, T y);
