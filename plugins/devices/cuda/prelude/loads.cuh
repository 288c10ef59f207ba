/* Loading and storing vectors and halves. */

/* Only for storage. */
struct half {
    ushort bits;
};

WEIR_INLINE float vload_half(size_t index, const half *from)
{
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(from[index].bits));
    return value;
}

WEIR_INLINE void vstore_half(float value, size_t index, half *to)
{
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(to[index].bits) : "f"(value));
}

#define WEIR_LOADS_AND_STORES(N, ...) \
    template <class T> WEIR_INLINE weir_vector<T, N> vload##N(size_t index, const T *from) \
    { \
        weir_vector<T, N> value = 0; \
        WEIR_EACH_LANE (N) \
            value[i] = from[index * N + i]; \
        return value; \
    } \
    template <class T> WEIR_INLINE void vstore##N(weir_values<T, N> value, size_t index, T *to) \
    { \
        WEIR_EACH_LANE (N) \
            to[index * N + i] = value[i]; \
    } \
    template <class T = float> \
    WEIR_INLINE weir_vector<T, N> vload_half##N(size_t index, const half *from) \
    { \
        weir_vector<T, N> value = 0; \
        WEIR_EACH_LANE (N) \
            value[i] = vload_half(index * N + i, from); \
        return value; \
    } \
    template <class T = float> \
    WEIR_INLINE void vstore_half##N(weir_values<T, N> value, size_t index, half *to) \
    { \
        WEIR_EACH_LANE (N) \
            vstore_half(value[i], i, to + N * index); \
    } \
    template <class Bits = ushort##N> \
    WEIR_INLINE auto vloada_half##N(size_t index, const half *from) \
    { \
        Bits bits = ((const Bits *)from)[index]; \
        return vload_half##N(0, (const half *)&bits); \
    } \
    template <class T = float, class Bits = ushort##N> \
    WEIR_INLINE void vstorea_half##N(weir_values<T, N> value, size_t index, half *to) \
    { \
        Bits bits = 0; \
        vstore_half##N(value, 0, (half *)&bits); \
        ((Bits *)to)[index] = bits; \
    }
WEIR_EACH_WIDTH(WEIR_LOADS_AND_STORES);

#define vstore_half_rte vstore_half
