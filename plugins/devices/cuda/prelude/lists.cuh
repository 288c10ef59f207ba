/* Lists in brackets, which vector literals are made from: see dialect/literals.c. */

/* (a, b, c) is rewritten as (weir_list(), a, b, c). */
struct weir_list {
};

template <class A, class B> struct weir_unless_same : weir_when<true> {
};
template <class T> struct weir_unless_same<T, T> {
};

template <class Before, class Last> struct weir_longer {
    Before before;
    Last last;
    WEIR_INLINE constexpr weir_longer(Before before, Last last) : before(before), last(last)
    {
    }

    /* ?: would convert a list to the type of its other branch. This makes that ambiguous, unless
     * the types are the same. */
    template <class Number, WEIR_IF(!__is_class(Number)),
              typename weir_unless_same<Number, Last>::holds = 0>
    weir_longer(Number other_branch) = delete;

    WEIR_INLINE constexpr operator Last() const
    {
        return last;
    }
};

template <class Before, class Last>
constexpr int weir_width<weir_longer<Before, Last>> = weir_width<Before> + weir_width<Last>;

template <class Next>
WEIR_INLINE constexpr weir_longer<weir_list, Next> operator,(weir_list list, Next next)
{
    return {list, next};
}

template <class Before, class Last, class Next>
WEIR_INLINE constexpr weir_longer<weir_longer<Before, Last>, Next>
operator,(weir_longer<Before, Last> list, Next next)
{
    return {list, next};
}
