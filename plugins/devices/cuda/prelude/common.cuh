/* The common, geometric and relational functions. */

/* In C an enumerator is an int. */
template <class T> WEIR_INLINE auto weir_plain(T number)
{
    if constexpr (__is_enum(T))
        return (int)number;
    else
        return number;
}

#define WEIR_EXTREME(name, sign) \
    template <class A, class B, WEIR_IF(weir_widest<A, B>() == 1)> WEIR_INLINE auto name(A a, B b) \
    { \
        auto x = true ? weir_plain(a) : weir_plain(b), y = false ? weir_plain(a) : weir_plain(b); \
        if constexpr (weir_is_real<decltype(x)>) \
            return f##name(x, y); \
        else \
            return x sign y ? x : y; \
    } \
    template <class T, int N> WEIR_INLINE auto name(weir_vector<T, N> a, weir_values<T, N> b) \
    { \
        WEIR_RETURN_LANES(decltype(a), name(a[i], b[i])); \
    }
WEIR_EXTREME(min, <);
WEIR_EXTREME(max, >);

template <class T, class Low, class High>
WEIR_INLINE auto clamp(T x, Low low, High high) -> decltype(min(max(x, low), high))
{
    return min(max(x, low), high);
}

WEIR_REAL(degrees, T(180 / M_PI) * x, T x);
WEIR_REAL(radians, T(M_PI / 180) * x, T x);
WEIR_REAL(step, T(!(x < edge)), T edge, T x);
WEIR_REAL(sign, x > 0 ? 1 : x < 0 ? -1 : x == x ? x : 0, T x);

template <class A, class B, class Share>
WEIR_INLINE auto mix(A a, B b, Share share) -> decltype(a + (b - a) * share)
{
    return a + (b - a) * share;
}

template <class Low, class High, class T>
WEIR_INLINE auto smoothstep(Low low, High high, T x) -> decltype(x - low + high)
{
    auto share = clamp((x - low) / (high - low), 0.0f, 1.0f);
    return share * share * (3 - 2 * share);
}

template <class A, class B, class T = decltype(A() + B())> WEIR_INLINE auto dot(A a, B b)
{
    auto sum = weir_at(a, 0) * weir_at(b, 0);
    WEIR_EACH_LANE (weir_width<T> - 1)
        sum = fma(weir_at(a, i + 1), weir_at(b, i + 1), sum);
    return sum;
}

template <class T, int N, WEIR_IF(N == 3 || N == 4)>
WEIR_INLINE weir_vector<T, N> cross(weir_vector<T, N> a, weir_vector<T, N> b)
{
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

#define WEIR_GEOMETRY(prefix) \
    template <class T> WEIR_INLINE auto prefix##length(T a)->decltype(dot(a, a)) \
    { \
        return sqrt(dot(a, a)); \
    } \
    template <class A, class B> WEIR_INLINE auto prefix##distance(A a, B b)->decltype(dot(a, b)) \
    { \
        return length(a - b); \
    } \
    template <class T> WEIR_INLINE T prefix##normalize(T a) \
    { \
        return dot(a, a) ? a / length(a) : a; \
    }
WEIR_GEOMETRY();
WEIR_GEOMETRY(fast_);

#define WEIR_RELATION(name, value) WEIR_TEST(name, value, T a, T b)
WEIR_TEST(isnan, x != x, T x);
WEIR_TEST(isinf, fabs(x) == INFINITY, T x);
WEIR_TEST(isfinite, fabs(x) < INFINITY, T x);
WEIR_TEST(isnormal, isfinite(x) && fabs(x) >= T(sizeof x == 4 ? FLT_MIN : DBL_MIN), T x);
WEIR_TEST(signbit, weir_as<weir_signed<T>>(x) < 0, T x);
WEIR_RELATION(isequal, a == b);
WEIR_RELATION(isnotequal, a != b);
WEIR_RELATION(isgreater, a > b);
WEIR_RELATION(isgreaterequal, a >= b);
WEIR_RELATION(isless, a < b);
WEIR_RELATION(islessequal, a <= b);
WEIR_RELATION(islessgreater, fabs(a - b) > 0);
WEIR_RELATION(isordered, a == a && b == b);
WEIR_RELATION(isunordered, a != a || b != b);

/* These two look at the top bits, even of a number. */
template <class T> WEIR_INLINE int any(T truths)
{
    int found = 0;
    WEIR_EACH_LANE (weir_width<T>)
        found |= weir_at(truths, i) + 0 < 0;
    return found;
}

template <class T> WEIR_INLINE int all(T truths)
{
    return !any(~truths);
}

template <class A, class B, class Choice, WEIR_IF(weir_width<Choice> == 1)>
WEIR_INLINE auto select(A a, B b, Choice choice)
{
    return choice ? b : a;
}

template <class A, class B, class Choice, int N, class Result = decltype(A() + B()),
          WEIR_IF(weir_width<Result> == N)>
WEIR_INLINE Result select(A a, B b, weir_vector<Choice, N> choice)
{
    WEIR_RETURN_LANES(Result, (weir_signed<Choice>)choice[i] < 0 ? weir_at(b, i) : weir_at(a, i));
}

template <class T, class Bits = weir_unsigned<T>> WEIR_INLINE T weir_select_bits(T a, T b, T choice)
{
    Bits mask = weir_as<Bits>(choice);
    return weir_as<T>(Bits((weir_as<Bits>(a) & ~mask) | (weir_as<Bits>(b) & mask)));
}

WEIR_FUNCTION(bitselect, weir_select_bits(a, b, choice), T a, T b, T choice);

template <class T, int M, class Index, int N, class Result = weir_vector<T, N>>
WEIR_INLINE Result shuffle(weir_vector<T, M> a, weir_vector<Index, N> order)
{
    WEIR_RETURN_LANES(Result, a[order[i] % M]);
}

template <class T, int M, class Index, int N, class Result = weir_vector<T, N>>
WEIR_INLINE Result shuffle2(weir_vector<T, M> a, weir_vector<T, M> b, weir_vector<Index, N> order)
{
    WEIR_RETURN_LANES(Result, (order[i] & M ? b : a)[order[i] % M]);
}
