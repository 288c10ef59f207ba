/* Fifty faint sepias, each with a negative after it, in place. On a CPU a work-item takes 16,384
 * pixels, a cacheful at a time; on a GPU it takes four. */
#pragma OPENCL FP_CONTRACT OFF

#define HEAD 128
#define PAIRS 50
#define AMOUNT 0.02f
#define REST (1.0f - AMOUNT)

#if CPU
typedef float8 real;
#else
typedef float real;
#endif

#define ROUND(x) (((x) + 8388608.0f) - 8388608.0f)
#if CPU && defined(__has_builtin) && !defined(__AVX512F__)
#if __has_builtin(__builtin_elementwise_roundeven)
#undef ROUND
#define ROUND(x) __builtin_elementwise_roundeven(x)
#endif
#endif

#if CPU
#define CAP(x) ((x) < 255.0f ? (x) : 255.0f)
#else
#define CAP(x) fmin(x, 255.0f)
#endif

#define MIX(r, g, b, red, green, blue) fma(b, (real)(blue), fma(g, (real)(green), (r) * (red)))
#define PAIR(r, g, b) \
    { \
        real x = MIX(r, g, b, 0.393f * AMOUNT + REST, 0.769f * AMOUNT, 0.189f * AMOUNT); \
        real y = MIX(r, g, b, 0.349f * AMOUNT, 0.686f * AMOUNT + REST, 0.168f * AMOUNT); \
        real z = MIX(r, g, b, 0.272f * AMOUNT, 0.534f * AMOUNT, 0.131f * AMOUNT + REST); \
        x = ROUND(CAP(x)), y = ROUND(CAP(y)), z = ROUND(CAP(z)); \
        x = 255.0f - x, y = 255.0f - y, z = 255.0f - z; \
        r = x, g = y, b = z; \
    }

#if CPU
#define VECTORS 128
#define PIECES 16

kernel void hundred_stages(global uchar *picture)
{
    global uchar *at = picture + HEAD + get_global_id(0) * PIECES * VECTORS * 24;
    for (int piece = 0; piece < PIECES; piece++, at += VECTORS * 24) {
        real rgb[VECTORS][3];
        for (int v = 0; v < VECTORS; v++) {
            uchar16 low = vload16(0, at + v * 24), high = vload16(0, at + v * 24 + 8);
            rgb[v][0] = convert_float8((uchar8)(low.s0369, low.scf, high.sad));
            rgb[v][1] = convert_float8((uchar8)(low.s147a, low.sd, high.s8be));
            rgb[v][2] = convert_float8((uchar8)(low.s258b, low.se, high.s9cf));
        }
        for (int pair = 0; pair < PAIRS; pair++)
            for (int v = 0; v < VECTORS; v++)
                PAIR(rgb[v][0], rgb[v][1], rgb[v][2])
        for (int v = 0; v < VECTORS; v++) {
            uchar8 x = convert_uchar8(convert_int8(rgb[v][0])),
                   y = convert_uchar8(convert_int8(rgb[v][1]));
            uchar8 z = convert_uchar8(convert_int8(rgb[v][2]));
            vstore16((uchar16)(x.s0, y.s0, z.s0, x.s1, y.s1, z.s1, x.s2, y.s2, z.s2, x.s3, y.s3,
                               z.s3, x.s4, y.s4, z.s4, x.s5),
                     0, at + v * 24);
            vstore8((uchar8)(y.s5, z.s5, x.s6, y.s6, z.s6, x.s7, y.s7, z.s7), 2, at + v * 24);
        }
    }
}
#else
kernel void hundred_stages(global uchar *picture)
{
    global uchar4 *at = (global uchar4 *)(picture + HEAD) + get_global_id(0) * 3;
    float4 a = convert_float4(at[0]), b = convert_float4(at[1]), c = convert_float4(at[2]);
    for (int pair = 0; pair < PAIRS; pair++) {
        PAIR(a.s0, a.s1, a.s2)
        PAIR(a.s3, b.s0, b.s1)
        PAIR(b.s2, b.s3, c.s0)
        PAIR(c.s1, c.s2, c.s3)
    }
    at[0] = convert_uchar4(a);
    at[1] = convert_uchar4(b);
    at[2] = convert_uchar4(c);
}
#endif
