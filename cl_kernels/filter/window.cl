/* Filters over a small window, each channel by itself. A tile and its margins are first copied to
 * fast memory as cells, and the filter then defines, over one cell or a vector of them:
 *
 *     cells window(place_in_tile at)    the result at a place, from TAP(at, dx, dy)
 *     cells column(place_in_tile at)    if it is SEPARABLE: a first pass, for `window` to read
 *
 * The host defines REACH_X, REACH_Y, the tile, and the kind of cell:
 *
 *     RANKED     unsigned, of the samples' own size, for a filter that only compares
 *     FIXED      64ths of an 8-bit level, on a CPU; `finish_fixed` turns a result into a level
 *     neither    float; such a filter leaves alpha alone */
#define WHOLE (RANKED || FIXED)
#define FILTERED_CHANNELS (WHOLE ? CHANNELS : COLORS)

#if FIXED
typedef short cell;
#elif !RANKED
typedef float cell;
#elif LOADED_SAMPLE == U8
typedef uchar cell;
#elif LOADED_SAMPLE == U16
typedef ushort cell;
#else
typedef uint cell;
#endif

/* With nothing fused before it, a CPU takes whole numbers as they lie in memory. */
#define INTERLEAVED (CPU && WHOLE && LOADED_SAMPLE != F32 && !FUSED_LOAD)
#define PLANES (INTERLEAVED ? 1 : CHANNELS)
#define STEP (INTERLEAVED ? CHANNELS : 1)

#if CPU
/* A register of 8-bit or fixed cells, where the compiler goes beyond OpenCL's 16 lanes. */
#if !WHOLE || LOADED_SAMPLE != U8 || !defined(__clang__) || defined(__SPIR__)
#define CELLS (WHOLE && LOADED_SAMPLE != F32 ? 16 : 8)
#elif defined(__AVX512BW__)
#define CELLS (FIXED ? 32 : 64)
#else
#define CELLS (FIXED ? 16 : 32)
#endif
#define MARGINS ((2 * REACH_X * STEP + CELLS - 1) / CELLS) /* both, in vectors */
#define PITCH (TILE_WIDTH * STEP + MARGINS * CELLS)
typedef cell cells __attribute__((ext_vector_type(CELLS)));
typedef cells __attribute__((aligned(1))) unaligned_cells;
typedef const cell *place_in_tile;
#define TAP(at, dx, dy) (*(const unaligned_cells *)((at) + (dy)*PITCH + (dx)*STEP))
#elif PAIRS
#define PITCH (4 * (CHANNELS + 2))
typedef uint cells;
typedef const cells *place_in_tile;
#define TAP(at, dx, dy) ((at)[(dy)*PITCH + (dx)*CHANNELS])
#else
#define PITCH (TILE_WIDTH + 2 * REACH_X)
#if RANKED
typedef uint cells;
#else
typedef float cells;
#endif
typedef local const cell *place_in_tile;
#define TAP(at, dx, dy) ((cells)(at)[(dy)*PITCH + (dx)])
#endif

#define SMALL (REACH_X * REACH_Y <= 9 && REACH_X + REACH_Y <= 12)
#if SMALL
#define UNROLL_ROWS _Pragma("unroll")
#else
#define UNROLL_ROWS _Pragma("unroll 1")
#endif

#if LANES == 1
#define LANES_OF(name) name
#else
#define LANES_OF(name) name##8
#endif

/* As numbers, these are in the order of the samples: a float's sign moves to the top, and the other
 * bits of a negative one are inverted. Whole samples are in the low bits. */
INLINE LANES_OF(uint) rank_of(real value)
{
    if (LOADED_SAMPLE != F32)
        return LANES_OF(as_uint)(value + ROUNDER) & 0xffff;
    LANES_OF(uint) bits = LANES_OF(as_uint)(value);
    return bits ^ (-(bits >> 31) | 0x80000000u);
}

INLINE real value_of(LANES_OF(uint) rank)
{
    if (LOADED_SAMPLE != F32)
        return LANES_OF(as_float)(rank | as_uint(ROUNDER)) - ROUNDER;
    return LANES_OF(as_float)(rank ^ (((rank >> 31) - 1) | 0x80000000u));
}

#if PAIRS && NVIDIA_ARCHITECTURE >= 90
/* One instruction, which NVIDIA's compiler does not find by itself. */
#define RETURN_EXTREME(name, a, b) \
    asm(#name ".u16x2 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b)); \
    return a
#elif PAIRS
#define RETURN_EXTREME(name, a, b) return as_uint(name(as_ushort2(a), as_ushort2(b)))
#else
#define min_of(a, b) (a < b ? a : b)
#define max_of(a, b) (a > b ? a : b)
#define RETURN_EXTREME(name, a, b) return name##_of(a, b)
#endif

INLINE cells lesser(cells a, cells b)
{
    RETURN_EXTREME(min, a, b);
}

INLINE cells greater(cells a, cells b)
{
    RETURN_EXTREME(max, a, b);
}
