/* Vectors: making them, taking their lanes, and their operators. */

#define WEIR_LANE(name, color) \
    union { \
        T name, color; \
    }

template <class T, int N> struct alignas(N * sizeof(T)) weir_storage {
    WEIR_LANE(x, r);
    WEIR_LANE(y, g);
    WEIR_LANE(z, b);
    WEIR_LANE(w, a);
    T rest[N - 4];
    WEIR_INLINE constexpr T &operator[](int i)
    {
        return i == 0 ? x : i == 1 ? y : i == 2 ? z : i == 3 ? w : rest[i - 4];
    }
};

template <class T> struct alignas(4 * sizeof(T)) weir_storage<T, 4> {
    WEIR_LANE(x, r);
    WEIR_LANE(y, g);
    WEIR_LANE(z, b);
    WEIR_LANE(w, a);
    WEIR_INLINE constexpr T &operator[](int i)
    {
        return i == 0 ? x : i == 1 ? y : i == 2 ? z : w;
    }
};

template <class T> struct alignas(2 * sizeof(T)) weir_storage<T, 2> {
    WEIR_LANE(x, r);
    WEIR_LANE(y, g);
    WEIR_INLINE constexpr T &operator[](int i)
    {
        return i == 0 ? x : y;
    }
};

template <class T, int N> struct weir_vector : weir_storage<T, N + (N == 3)> {
    typedef weir_vector vector;
    typedef weir_vector<weir_signed<T>, N> truths;
    static constexpr int stored = N + (N == 3);

    weir_vector() = default;

    template <class Number, WEIR_IF(weir_width<Number> == 1 && !__is_class(Number))>
    WEIR_INLINE constexpr weir_vector(Number number) : weir_storage<T, stored>{}
    {
        WEIR_EACH_LANE (N)
            (*this)[i] = static_cast<T>(number);
    }

    /* From braces. */
    template <class... Parts, WEIR_IF(sizeof...(Parts) > 1 && (0 + ... + weir_width<Parts>) <= N)>
    WEIR_INLINE constexpr weir_vector(Parts... parts) : weir_storage<T, stored>{}
    {
        int first = 0;
        ((put(first, parts), first += weir_width<Parts>), ...);
    }

    /* From a literal. One of the wrong length must not pass for its last element. */
    template <class Before, class Last, int count = weir_width<weir_longer<Before, Last>>,
              WEIR_IF(count == N || count == 1)>
    WEIR_INLINE constexpr explicit weir_vector(weir_longer<Before, Last> list)
        : weir_storage<T, stored>{}
    {
        WEIR_EACH_LANE (N / count)
            put(i, list);
    }

    template <class Before, class Last, int count = weir_width<weir_longer<Before, Last>>,
              class = void, WEIR_IF(count != N && count != 1)>
    explicit weir_vector(weir_longer<Before, Last> literal_of_the_wrong_length) = delete;

    WEIR_INLINE constexpr void put(int, weir_list)
    {
    }

    template <class Before, class Last>
    WEIR_INLINE constexpr void put(int first, weir_longer<Before, Last> list)
    {
        put(first, list.before);
        put(first + weir_width<Before>, list.last);
    }

    template <class Part> WEIR_INLINE constexpr void put(int first, Part part)
    {
        WEIR_EACH_LANE (weir_width<Part>)
            (*this)[first + i] = static_cast<T>(weir_at(part, i));
    }

    using weir_storage<T, stored>::operator[];
    WEIR_INLINE constexpr const T &operator[](int i) const
    {
        return const_cast<vector &>(*this)[i];
    }

    template <int I, WEIR_IF(I < N)> WEIR_INLINE T &weir_lane()
    {
        return (*this)[I];
    }
    template <int I, WEIR_IF(I < N)> WEIR_INLINE const T &weir_lane() const
    {
        return (*this)[I];
    }

    /* The copy is const, so that an assignment which the rewriting missed is an error. */
    template <class Swizzle, class Value = weir_values<T, Swizzle::count(stored)>>
    WEIR_INLINE const Value weir_read(Swizzle) const
    {
        weir_vector<T, Swizzle::count(stored) + (Swizzle::count(stored) == 1)> value = 0;
        WEIR_EACH_LANE (weir_width<Value>)
            value[i] = (*this)[Swizzle::lane(stored, i)];
        if constexpr (weir_width<Value> == 1)
            return value.x;
        else
            return value;
    }

    template <class Swizzle, class Value = weir_values<T, Swizzle::count(stored)>>
    WEIR_INLINE weir_target<vector, Swizzle, Value> weir_write(Swizzle)
    {
        return {*this};
    }

#define WEIR_BINARY(sign, right) \
    friend WEIR_INLINE constexpr vector operator sign(vector a, vector b) \
    { \
        WEIR_RETURN_LANES(vector, a[i] sign(right)); \
    } \
    friend WEIR_INLINE vector &operator sign##=(vector &a, vector b) \
    { \
        return a = a sign b; \
    }
#define WEIR_ARITHMETIC(sign) WEIR_BINARY(sign, b[i])
#define WEIR_COMPARISON(sign) \
    friend WEIR_INLINE truths operator sign(vector a, vector b) \
    { \
        WEIR_RETURN_LANES(truths, -(a[i] sign b[i])); \
    }
#define WEIR_UNARY(sign) \
    friend WEIR_INLINE constexpr vector operator sign(vector a) \
    { \
        WEIR_RETURN_LANES(vector, sign a[i]); \
    }
#define WEIR_STEP(sign, change) \
    friend WEIR_INLINE vector &operator sign(vector &a) \
    { \
        return a += change; \
    } \
    friend WEIR_INLINE vector operator sign(vector &a, int) \
    { \
        vector before = a; \
        a += change; \
        return before; \
    }

    WEIR_EACH_OPERATOR(WEIR_ARITHMETIC);
    WEIR_BINARY(<<, b[i] & (8 * sizeof(T) - 1));
    WEIR_BINARY(>>, b[i] & (8 * sizeof(T) - 1));
    WEIR_COMPARISON(==);
    WEIR_COMPARISON(!=);
    WEIR_COMPARISON(<);
    WEIR_COMPARISON(>);
    WEIR_COMPARISON(<=);
    WEIR_COMPARISON(>=);
    WEIR_COMPARISON(&&);
    WEIR_COMPARISON(||);
    WEIR_UNARY(+);
    WEIR_UNARY(-);
    WEIR_UNARY(~);
    WEIR_STEP(++, 1);
    WEIR_STEP(--, -1);

    friend WEIR_INLINE truths operator!(vector a)
    {
        return a == 0;
    }
};

/* What may be a bool goes through this type when it is cast to T: see dialect/literals.c. */
template <class T> struct weir_splat {
    typedef T type;
};
template <class T, int N> struct weir_splat<weir_vector<T, N>> {
    struct type : weir_vector<T, N> {
        template <class Value> WEIR_INLINE constexpr type(Value value) : weir_vector<T, N>(value)
        {
        }
        WEIR_INLINE constexpr type(bool truth) : weir_vector<T, N>(-truth)
        {
        }
    };
};
