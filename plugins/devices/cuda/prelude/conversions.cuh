/* The limits of integers, and the convert_ and as_ functions. */

#define CHAR_BIT 8
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define CHAR_MAX SCHAR_MAX
#define CHAR_MIN SCHAR_MIN
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xffffffffU
#define LONG_MAX 0x7fffffffffffffffL
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 0xffffffffffffffffUL

template <class T> constexpr bool weir_is_real = false;
template <> constexpr bool weir_is_real<float> = true;
template <> constexpr bool weir_is_real<double> = true;
template <class T> constexpr T weir_most = weir_unsigned<T>(-1) >> (T(-1) < T(1));
template <class T> constexpr T weir_least = ~weir_most<T>;

template <class To, class From> WEIR_INLINE To weir_saturate(From value)
{
    if constexpr (weir_is_real<From>)
        return value != value                  ? 0
               : value <= (From)weir_least<To> ? weir_least<To>
               : value >= (From)weir_most<To>  ? weir_most<To>
                                               : (To)value;
    else if (value < From(1))
        return (long)value < (long)weir_least<To> ? weir_least<To> : (To)value;
    else
        return (ulong)value > (ulong)weir_most<To> ? weir_most<To> : (To)value;
}

enum weir_rounding {
    weir_rte,
    weir_rtz,
    weir_rtp,
    weir_rtn
};

template <class To, bool saturates, weir_rounding rounding, class From>
WEIR_INLINE To weir_convert(From value)
{
    if constexpr (weir_is_real<From> && !weir_is_real<To> && rounding != weir_rtz)
        value = rounding == weir_rte   ? ::rint(value)
                : rounding == weir_rtp ? ::ceil(value)
                                       : ::floor(value);
    if constexpr (saturates)
        return weir_saturate<To>(value);
    else
        return (To)value;
}

template <class To, bool saturates, weir_rounding rounding, class From, int N>
WEIR_INLINE weir_vector<To, N> weir_convert(weir_vector<From, N> value)
{
    typedef weir_vector<To, N> Result;
    WEIR_RETURN_LANES(Result, (weir_convert<To, saturates, rounding>(value[i])));
}

#define WEIR_CONVERSION(name, T, ...) \
    template <class From> WEIR_INLINE auto name(From value) \
    { \
        return weir_convert<T, __VA_ARGS__>(value); \
    }
#define WEIR_ROUNDINGS(name, T, saturates) \
    WEIR_CONVERSION(name, T, saturates, weir_rtz); \
    WEIR_CONVERSION(name##_rte, T, saturates, weir_rte); \
    WEIR_CONVERSION(name##_rtz, T, saturates, weir_rtz); \
    WEIR_CONVERSION(name##_rtp, T, saturates, weir_rtp); \
    WEIR_CONVERSION(name##_rtn, T, saturates, weir_rtn)
#define WEIR_TO_INTEGER(N, name, T) \
    WEIR_ROUNDINGS(convert_##name##N, T, false); \
    WEIR_ROUNDINGS(convert_##name##N##_sat, T, true)
#define WEIR_TO_REAL(N, name, T) \
    WEIR_CONVERSION(convert_##name##N, T, false, weir_rte); \
    WEIR_CONVERSION(convert_##name##N##_rte, T, false, weir_rte)
#define WEIR_TO_INTEGERS(name, T) \
    WEIR_TO_INTEGER(, name, T); \
    WEIR_EACH_WIDTH(WEIR_TO_INTEGER, name, T)
#define WEIR_TO_REALS(name, T) \
    WEIR_TO_REAL(, name, T); \
    WEIR_EACH_WIDTH(WEIR_TO_REAL, name, T)
WEIR_EACH_INTEGER(WEIR_TO_INTEGERS);
WEIR_EACH_REAL(WEIR_TO_REALS);

template <class To, class From> WEIR_INLINE To weir_as(From value)
{
    To result;
    ::memcpy(&result, &value, sizeof result);
    return result;
}

/* These go straight from register to register. */
template <> WEIR_INLINE float weir_as(uint bits)
{
    return __uint_as_float(bits);
}
template <> WEIR_INLINE float weir_as(int bits)
{
    return __int_as_float(bits);
}
template <> WEIR_INLINE uint weir_as(float value)
{
    return __float_as_uint(value);
}
template <> WEIR_INLINE int weir_as(float value)
{
    return __float_as_int(value);
}

#define WEIR_AS(N, name, T) \
    template <class From, class To = name##N, WEIR_IF(sizeof(From) == sizeof(To))> \
    WEIR_INLINE To as_##name##N(From value) \
    { \
        return weir_as<To>(value); \
    }
#define WEIR_ALL_AS(name, T) \
    WEIR_AS(, name, T); \
    WEIR_EACH_WIDTH(WEIR_AS, name, T)
WEIR_EACH_TYPE(WEIR_ALL_AS);
