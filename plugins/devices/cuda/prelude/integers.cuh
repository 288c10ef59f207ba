/* The functions of integers. */

template <class T> constexpr int weir_bits = 8 * sizeof(T);

template <class T> WEIR_INLINE T weir_high_product(T a, T b)
{
    if constexpr (sizeof(T) < sizeof(long))
        return (ulong)a * (ulong)b >> weir_bits<T>;
    else
        return T(-1) < T(1) ? __mul64hi(a, b) : __umul64hi(a, b);
}

template <class T> WEIR_INLINE T weir_rotate(weir_unsigned<T> value, uint count)
{
    return value << count % weir_bits<T> | value >> -count % weir_bits<T>;
}

template <class T> WEIR_INLINE T weir_add_saturated(T a, T b)
{
    if (b > 0)
        return a > weir_most<T> - b ? weir_most<T> : a + b;
    return a < weir_least<T> - b ? weir_least<T> : a + b;
}

template <class T> WEIR_INLINE T weir_subtract_saturated(T a, T b)
{
    if (b > 0)
        return a < weir_least<T> + b ? weir_least<T> : a - b;
    return a > weir_most<T> + b ? weir_most<T> : a - b;
}

WEIR_INLINE int weir_count_ones(uint bits)
{
    return __popc(bits);
}
WEIR_INLINE int weir_count_ones(ulong bits)
{
    return __popcll(bits);
}
WEIR_INLINE int weir_leading_zeros(uint bits)
{
    return __clz(bits);
}
WEIR_INLINE int weir_leading_zeros(ulong bits)
{
    return __clzll(bits);
}

/* With zeros above it, in 32 bits or more. */
#define WEIR_WIDENED(x) ((weir_unsigned<T>)(x) + 0U)

/* A float would lose its fraction. */
template <class T, WEIR_IF(weir_width<T> == 1 && !weir_is_real<T>)>
WEIR_INLINE weir_unsigned<T> abs(T x)
{
    return x < 0 ? 0 - (weir_unsigned<T>)x : x;
}
WEIR_LIFT(abs);

WEIR_FUNCTION(abs_diff, weir_unsigned<T>(a > b ? WEIR_WIDENED(a) - b : WEIR_WIDENED(b) - a), T a,
              T b);
WEIR_FUNCTION(add_sat, weir_add_saturated(a, b), T a, T b);
WEIR_FUNCTION(sub_sat, weir_subtract_saturated(a, b), T a, T b);
WEIR_FUNCTION(hadd, T((a >> 1) + (b >> 1) + (a & b & 1)), T a, T b);
WEIR_FUNCTION(rhadd, T((a >> 1) + (b >> 1) + ((a | b) & 1)), T a, T b);
WEIR_FUNCTION(mul_hi, weir_high_product(a, b), T a, T b);
WEIR_FUNCTION(mad_hi, T(mul_hi(a, b) + c), T a, T b, T c);
WEIR_FUNCTION(mul24, T(a) * b, T a, T b);
WEIR_FUNCTION(mad24, mul24(a, b) + c, T a, T b, T c);
WEIR_FUNCTION(rotate, weir_rotate<T>(x, count), T x, T count);
WEIR_FUNCTION(popcount, T(weir_count_ones(WEIR_WIDENED(x))), T x);
WEIR_FUNCTION(clz,
              T(weir_leading_zeros(WEIR_WIDENED(x)) - weir_bits<decltype(x + 0)> + weir_bits<T>),
              T x);

#define WEIR_UPSAMPLE(Wide, High) \
    WEIR_INLINE Wide upsample(High high, weir_unsigned<High> low) \
    { \
        return (weir_unsigned<Wide>)high << weir_bits<High> | low; \
    }
WEIR_UPSAMPLE(short, char);
WEIR_UPSAMPLE(short, signed char);
WEIR_UPSAMPLE(ushort, uchar);
WEIR_UPSAMPLE(int, short);
WEIR_UPSAMPLE(uint, ushort);
WEIR_UPSAMPLE(long, int);
WEIR_UPSAMPLE(ulong, uint);
WEIR_LIFT(upsample);
