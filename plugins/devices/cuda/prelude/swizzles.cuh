/* What dialect/swizzles.c turns .zyx and .lo into. */

/* A swizzle tells how many lanes it has in a vector that stores `stored`, and which they are. */
template <int... I> struct weir_lanes {
    static constexpr int count(int stored)
    {
        return ((I < stored) && ...) ? sizeof...(I) : 0;
    }
    static WEIR_INLINE int lane(int, int i)
    {
        int position = 0;
        return ((position++ == i ? I : 0) + ...);
    }
};

template <int upper, int first, int step> struct weir_half_of {
    static constexpr int count(int stored)
    {
        return stored / 2;
    }
    static WEIR_INLINE int lane(int stored, int i)
    {
        return upper * stored / 2 + first + i * step;
    }
};

typedef weir_half_of<0, 0, 1> weir_lo;
typedef weir_half_of<1, 0, 1> weir_hi;
typedef weir_half_of<0, 0, 2> weir_even;
typedef weir_half_of<0, 1, 2> weir_odd;

#define WEIR_EACH_OPERATOR(F) \
    F(+); \
    F(-); \
    F(*); \
    F(/); \
    F(%); \
    F(&); \
    F(|); \
    F(^)

/* A swizzle that is assigned to. */
template <class Vector, class Swizzle, class Value> struct weir_target {
    Vector &whole;
    WEIR_INLINE Value operator=(Value value)
    {
        WEIR_EACH_LANE (weir_width<Value>)
            whole[Swizzle::lane(Vector::stored, i)] = weir_at(value, i);
        return value;
    }
#define WEIR_UPDATE(sign) \
    WEIR_INLINE Value operator sign##=(Value value) \
    { \
        return *this = whole.weir_read(Swizzle()) sign value; \
    }
    WEIR_EACH_OPERATOR(WEIR_UPDATE);
    WEIR_UPDATE(<<);
    WEIR_UPDATE(>>);
#define WEIR_STEP_AFTER(sign, change) \
    WEIR_INLINE Value operator sign(int) \
    { \
        Value before = whole.weir_read(Swizzle()); \
        *this += change; \
        return before; \
    }
    WEIR_STEP_AFTER(++, 1);
    WEIR_STEP_AFTER(--, -1);
};
