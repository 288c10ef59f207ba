/* What every program starts with: the batch, the pixel, and how a stage is called.
 *
 * The engine defines CPU, LANES, PORTS, and the _CHANNELS and _SAMPLE of INPUT0... and OUTPUT.
 * Functions take a format as arguments that are constant wherever they are called, so that all but
 * one of their branches vanish. */
#pragma OPENCL FP_CONTRACT OFF

/* Oclgrind, which compiles to SPIR, cannot run all that inlining leaves behind. */
#ifdef __SPIR__
#define FRAGMENT
#else
#define FRAGMENT __attribute__((always_inline))
#endif
#define INLINE static inline FRAGMENT

/* Before a kernel, this lets a GPU's compiler ration registers. */
#define IN_GROUPS_OF(size) __attribute__((reqd_work_group_size(size, 1, 1)))

/* For reads that a CPU does not foresee. Any address is harmless. */
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define FETCH_AHEAD(address) __builtin_prefetch((const void *)(size_t)(address))
#else
#define FETCH_AHEAD(address)
#endif

#define U8 0
#define U16 1
#define F32 2
#define SAMPLE_SIZE(sample) (1 << (sample))
#define PIXEL_SIZE(channels, sample) ((channels)*SAMPLE_SIZE(sample))
#define INPUT_SIZE PIXEL_SIZE(INPUT0_CHANNELS, INPUT0_SAMPLE)
#define OUTPUT_SIZE PIXEL_SIZE(OUTPUT_CHANNELS, OUTPUT_SAMPLE)
#define HAS_ALPHA(channels) ((channels) % 2 == 0)

/* weir_frame in work.h. */
typedef struct {
    ulong offset, length, input;
    uint stride, width, height, x, y, full_width, full_height, status, reserved[2];
} frame;

/* With this a CPU keeps a frame in registers across stores. A GPU would run short of them. */
#if CPU
#define UNSHARED restrict
#else
#define UNSHARED
#endif

/* A kernel's first parameters. An item's frames lie together: one for each input, then its
 * output's. */
#define BATCH_1 \
    global frame *UNSHARED frames, global const float *UNSHARED tables, global uchar *output, \
        global const uchar *input0
#define BATCH_2 BATCH_1, global const uchar *input1
#define BATCH_3 BATCH_2, global const uchar *input2
#define BATCH_4 BATCH_3, global const uchar *input3
#define BATCH_OF(ports) BATCH_##ports
#define BATCH_FOR(ports) BATCH_OF(ports)
#define BATCH BATCH_FOR(PORTS)
#define INPUT_FRAME(port, item) (frames + (item) * (PORTS + 1) + (port))
#define OUTPUT_FRAME(item) INPUT_FRAME(PORTS, item)

/* Undoes weir_work_tiles: the corner of this work-group's tile within `f`, or false if this item
 * has fewer tiles than the batch's largest. */
INLINE bool find_tile(global const frame *f, uint tile_width, uint tile_height, int *x, int *y)
{
    uint across = (f->width + tile_width - 1) / tile_width;
    uint tile = get_group_id(0);
    *x = tile % across * tile_width;
    *y = tile / across * tile_height;
    return tile / across < (f->height + tile_height - 1) / tile_height;
}

#if LANES == 1
typedef float real;
#else
typedef float8 real;
#endif

/* Samples keep their own scale, on which white is `max`; `out_max` differs only in a stage that
 * changes the sample type. Gray has r = g = b, and an image without alpha has a = max. */
#define PIXEL_OF(type) \
    struct { \
        type r, g, b, a; \
        type x, y; \
        float width, height, max, out_max; \
    }
typedef PIXEL_OF(float) lane_pixel;
#if LANES == 1
typedef lane_pixel pixel;
#else
typedef PIXEL_OF(real) pixel;
#endif

/* In a fixed order, and so the same on every device. */
#define WEIGH(p, red, green, blue) \
    fma((p)->b, (real)(blue), fma((p)->g, (real)(green), (p)->r *(red)))

INLINE float white(int sample)
{
    return sample == U8 ? 255.0f : sample == U16 ? 65535.0f : 1.0f;
}

/* 1 / max. Times `max` it is exactly 1. */
INLINE float level_share(float max)
{
    return max == 255.0f ? 0x1.010102p-8f : max == 65535.0f ? 0x1.0001p-16f : 1.0f;
}

/* Channel 0 to 3 of a key that is a colour, on the scale where white is `max`. */
INLINE float color_channel(uint color, int channel, float max)
{
    uint level = color >> (24 - 8 * channel) & 255;
    return level * (max == 1.0f ? level_share(255.0f) : max == 255.0f ? 1.0f : 257.0f);
}

/* weir_range in operator.h. */
#define UNBOUNDED 0
#define NOT_NEGATIVE 1
#define EXACT 2
/* Added to one of those when a store comes next, which rounds anyway. */
#define THEN_STORED 4

/* A float this large has no fraction, so adding it rounds to the nearest even number, which is then
 * in the low bits. That is also quicker than converting, above all on a GPU. */
#define ROUNDER 8388608.0f

/* The same result in one instruction, where there is one. PoCL's rint() is a dozen. On Intel's
 * servers that instruction competes with the multiplications, and the two additions do not. */
#define NEAREST(value) (((value) + ROUNDER) - ROUNDER)
#if defined(__has_builtin) && \
    ((defined(__SSE4_1__) && !defined(__AVX512F__)) || defined(__aarch64__))
#if __has_builtin(__builtin_elementwise_roundeven)
#undef NEAREST
#define NEAREST(value) __builtin_elementwise_roundeven(value)
#endif
#endif

/* One fused stage on `p`. The call, wrapped in ALL_LANES or EACH_LANE, works on `q`. */
#define STAGE(in_sample, channels, sample, range, writes_alpha, call) \
    do { \
        real alpha = p->a; \
        p->max = white(in_sample); \
        p->out_max = white(sample); \
        call; \
        if (!(writes_alpha)) \
            p->a = alpha; \
        settle(p, channels, sample, range, writes_alpha); \
    } while (0)

#define ALL_LANES(call) \
    { \
        pixel *q = p; \
        call; \
    }

#if LANES == 1
#define EACH_LANE ALL_LANES
#else
#define LANE(vector, lane) (((float *)&(vector))[lane])
#define EACH_LANE(call) \
    for (int lane = 0; lane < LANES; lane++) { \
        lane_pixel one = {LANE(p->r, lane), LANE(p->g, lane), LANE(p->b, lane), LANE(p->a, lane), \
                          LANE(p->x, lane), LANE(p->y, lane), p->width,         p->height, \
                          p->max,           p->out_max}; \
        lane_pixel *q = &one; \
        call; \
        LANE(p->r, lane) = one.r; \
        LANE(p->g, lane) = one.g; \
        LANE(p->b, lane) = one.b; \
        LANE(p->a, lane) = one.a; \
    }
#endif
