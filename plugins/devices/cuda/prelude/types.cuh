/* OpenCL's types by name, and what templates need to know about them. */

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long size_t, uintptr_t;
typedef long ptrdiff_t, intptr_t;

#define WEIR_INLINE inline __attribute__((always_inline))
#define WEIR_EACH_LANE(count) _Pragma("unroll") for (int i = 0; i < (count); i++)
#define WEIR_IF(...) typename weir_when<(__VA_ARGS__)>::holds = 0

template <bool> struct weir_when {
};
template <> struct weir_when<true> {
    typedef int holds;
};

template <int size> struct weir_integers;
template <> struct weir_integers<1> {
    typedef signed char with_sign;
    typedef uchar without_sign;
};
template <> struct weir_integers<2> {
    typedef short with_sign;
    typedef ushort without_sign;
};
template <> struct weir_integers<4> {
    typedef int with_sign;
    typedef uint without_sign;
};
template <> struct weir_integers<8> {
    typedef long with_sign;
    typedef ulong without_sign;
};
template <class T> using weir_signed = typename weir_integers<sizeof(T)>::with_sign;
template <class T> using weir_unsigned = typename weir_integers<sizeof(T)>::without_sign;

template <class T, int N> struct weir_vector;

/* Returns a vector of N lanes, of which number `i` has that value. */
#define WEIR_RETURN_LANES(Result, value) \
    Result result = 0; \
    WEIR_EACH_LANE (N) \
        result[i] = value; \
    return result

/* How many values there are in a number, a vector or a list. */
template <class T> constexpr int weir_width = !__is_class(T) && !__is_union(T);
template <class T, int N> constexpr int weir_width<weir_vector<T, N>> = N;

template <class T> WEIR_INLINE constexpr T weir_at(T number, int)
{
    return number;
}
template <class T, int N> WEIR_INLINE constexpr T weir_at(weir_vector<T, N> vector, int i)
{
    return vector[i];
}

template <class T, int N> struct weir_several {
    typedef weir_vector<T, N> type;
};
template <class T> struct weir_several<T, 1> {
    typedef T type;
};
template <class T> struct weir_several<T, 0> {
};
template <class T, int N> using weir_values = typename weir_several<T, N>::type;
template <class T> using weir_same = weir_values<T, 1>; /* a parameter that does not decide T */

#define WEIR_EACH_WIDTH(F, ...) \
    F(2, __VA_ARGS__); \
    F(3, __VA_ARGS__); \
    F(4, __VA_ARGS__); \
    F(8, __VA_ARGS__); \
    F(16, __VA_ARGS__)
#define WEIR_EACH_INTEGER(F) \
    F(char, signed char); \
    F(uchar, uchar); \
    F(short, short); \
    F(ushort, ushort); \
    F(int, int); \
    F(uint, uint); \
    F(long, long); \
    F(ulong, ulong)
#define WEIR_EACH_REAL(F) \
    F(float, float); \
    F(double, double)
#define WEIR_EACH_TYPE(F) \
    WEIR_EACH_INTEGER(F); \
    WEIR_EACH_REAL(F)
#define WEIR_TYPEDEF(N, name, T) typedef weir_vector<T, N> name##N
#define WEIR_TYPEDEFS(name, T) WEIR_EACH_WIDTH(WEIR_TYPEDEF, name, T)
WEIR_EACH_TYPE(WEIR_TYPEDEFS);
