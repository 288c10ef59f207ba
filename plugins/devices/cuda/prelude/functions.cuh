/* Defining a built-in function once, for every type and width. */

/* The width of a call with these, or 0 if they do not go together. */
template <class... Arguments> constexpr int weir_widest()
{
    int widest = 0;
    ((widest = weir_width<Arguments> > widest ? weir_width<Arguments> : widest), ...);
    return ((weir_width<Arguments> == 1 || weir_width<Arguments> == widest) && ...) ? widest : 0;
}

/* Extends a function of numbers to vectors, some of whose arguments may still be numbers. */
#define WEIR_LIFT_AS(name, Element, sign) \
    template <class... Arguments, int N = weir_widest<Arguments...>(), WEIR_IF(N > 1)> \
    WEIR_INLINE auto name(Arguments... arguments) \
    { \
        typedef weir_vector<Element, N> Result; \
        WEIR_RETURN_LANES(Result, sign name(weir_at(arguments, i)...)); \
    }
#define WEIR_LIFT(name) WEIR_LIFT_AS(name, decltype(name(weir_at(arguments, 0)...)), )
/* Truth is 1 for a number, and all ones in a vector. */
#define WEIR_LIFT_TEST(name) \
    WEIR_LIFT_AS(name, weir_signed<decltype((weir_at(arguments, 0) + ...))>, -)

/* The type that all have, or else that of their sum. */
template <class T, class... Others> struct weir_common {
    typedef T type;
};
template <class A, class B, class... Others>
struct weir_common<A, B, Others...> : weir_common<decltype(true ? A() : B()), Others...> {
};

/* A function of numbers, which converts them to one type T. */
#define WEIR_SCALAR(name, Type, value, ...) \
    template <class T> WEIR_INLINE auto weir_scalar_##name(__VA_ARGS__) \
    { \
        return value; \
    } \
    template <class... Numbers, WEIR_IF(weir_widest<Numbers...>() == 1)> \
    WEIR_INLINE auto name(Numbers... numbers)->decltype(weir_scalar_##name<Type>(numbers...)) \
    { \
        return weir_scalar_##name<Type>(numbers...); \
    }
#define WEIR_AS_GIVEN typename weir_common<Numbers...>::type
#define WEIR_AS_REAL decltype((1.0f + ... + numbers))

/* The name, the result and the parameters of one that takes vectors too. */
#define WEIR_FUNCTION(name, ...) \
    WEIR_SCALAR(name, WEIR_AS_GIVEN, __VA_ARGS__); \
    WEIR_LIFT(name)
#define WEIR_REAL(name, ...) \
    WEIR_SCALAR(name, WEIR_AS_REAL, __VA_ARGS__); \
    WEIR_LIFT(name)
#define WEIR_TEST(name, value, ...) \
    WEIR_SCALAR(name, WEIR_AS_REAL, int(value), __VA_ARGS__); \
    WEIR_LIFT_TEST(name)
