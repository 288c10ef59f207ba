/* One source for both kinds of device. A strip is 64 work-items on a GPU, and on a CPU a few
 * vectors in a work-group of one. Every sum has the same order on both, and so the same bits. */
#if !CPU
#define WIDTH 1
#elif defined(__AVX512F__)
#define WIDTH 16
#else
#define WIDTH 8
#endif

#if CPU
#define GROUP 1
#define MEET()
#define JOINED(name, width) name##width
#define WIDENED(name, width) JOINED(name, width)
#define WIDE(name) WIDENED(name, WIDTH)
constant uint counting[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#define PLACES(first) ((first) + WIDE(vload)(0, counting))
#else
#define GROUP STRIP
#define MEET() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define WIDE(name) name
#define PLACES(first) (first)
#endif

typedef WIDE(float) floats;
typedef WIDE(int) ints;
typedef WIDE(uint) uints;

/* The address is a multiple of WIDTH numbers into its buffer. */
#define AT(address) (*(global floats *)(address))
#define EACH_OF_STRIP(i) for (uint i = get_local_id(0) * WIDTH; i < STRIP; i += GROUP * WIDTH)
#define EACH_OF(count, i) _Pragma("unroll") for (uint i = 0; i < count; i++)

/* A piece of a matrix product: sums[b] += rows[k * stride] * factors[b * across + k * down]. */
INLINE void add_products(floats *sums, uint many, global const float *rows, uint stride,
                         global const float *factors, uint across, uint down, uint count)
{
#if CPU
#pragma unroll 4
#else
#pragma unroll 16
#endif
    for (uint k = 0; k < count; k++, rows += stride, factors += down) {
        floats row = AT(rows);
        EACH_OF (BLOCK, b)
            if (b < many)
                sums[b] = fma(row, (floats)factors[b * across], sums[b]);
    }
}
