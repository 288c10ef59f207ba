/* Adding a step's products to a work-item's 64 sums, and laying those out pixel by pixel: on
 * NVIDIA's tensor cores, or on any GPU. Each 32 work-items have 32 pixels. */
#if !CPU

/* Floats for each pixel's results. The spare ones spread the pixels over the banks. */
#define RESULT_ROW (TILE_CHANNELS + 8)

#if PACKS && NVIDIA_ARCHITECTURE >= 80

/* Four matrices of 8 by 8 halves. Each lane names one of their rows. */
#define LOAD_MATRICES(how, to, row) \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) \
                 : "r"((uint)(size_t)(row)) \
                 : "memory")

/* 16 pixels by 8 channels, over 16 terms. */
INLINE void multiply_matrices(float *sums, const uint *a, const uint *b)
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                 "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

INLINE void add_step(float *sums, local const slab *from)
{
    uint own = get_local_id(0), row = own % 16, chunk = own / 16 % 2;
    uint inputs = input_place(own / 32 * 32 + row, chunk), factors = factor_place(row, chunk);
#pragma unroll
    for (int k = 0; k < STEP; k += 16) {
        uint a[2][4], b[4];
#pragma unroll
        for (int m = 0; m < 2; m++)
            LOAD_MATRICES("", a[m], from->inputs + (inputs ^ k / 8) + input_place(16 * m, 0));
#pragma unroll
        for (int n = 0; n < 8; n += 2) {
            LOAD_MATRICES(".trans", b, from->factors + factors + factor_place(k, n));
#pragma unroll
            for (int i = 0; i < 4; i++)
                multiply_matrices(sums + i / 2 * 32 + (n + i % 2) * 4, a[i / 2], b + i % 2 * 2);
        }
    }
}

INLINE void lay_out(const float *sums, local float *results)
{
    uint lane = get_local_id(0) % 32;
    results += lane / 4 * RESULT_ROW + lane % 4 * 2;
#pragma unroll
    for (int i = 0; i < 64; i += 2) {
        float2 pair = {sums[i], sums[i + 1]};
        *(local float2 *)(results + (i / 32 * 16 + i % 4 * 4) * RESULT_ROW + i % 32 / 4 * 8) = pair;
    }
}

#else

/* A work-item has every fourth of 32 pixels, and two runs of four channels. Neighbours share one or
 * the other, so that local memory serves them together. */
#define FIRST_PIXEL (get_local_id(0) / 32 * 32 + get_local_id(0) % 2 + get_local_id(0) / 16 % 2 * 2)
#define FIRST_CHANNEL (get_local_id(0) / 2 % 8 * 4)

INLINE float4 four_of(local const uint4 *chunk, uint first)
{
    if (PACKS)
        return vloada_half4(first % CHUNK / 4, (local const half *)chunk);
    return as_float4(*chunk);
}

INLINE void add_four(float *sums, float input, float4 factors)
{
    sums[0] = fma(input, factors.x, sums[0]);
    sums[1] = fma(input, factors.y, sums[1]);
    sums[2] = fma(input, factors.z, sums[2]);
    sums[3] = fma(input, factors.w, sums[3]);
}

INLINE void add_step(float *sums, local const slab *from)
{
    for (uint k = 0; k < STEP; k += 4) {
        float4 inputs[8];
#pragma unroll
        for (int p = 0; p < 8; p++)
            inputs[p] = four_of(from->inputs + input_place(FIRST_PIXEL + 4 * p, k / CHUNK), k);
#pragma unroll
        for (int i = 0; i < 8; i++) {
            uint channel = FIRST_CHANNEL + i % 2 * 32;
            float4 factors =
                four_of(from->factors + factor_place(k + i / 2, channel / CHUNK), channel);
#pragma unroll
            for (int p = 0; p < 8; p++)
                add_four(sums + 8 * p + i % 2 * 4, ((float *)(inputs + p))[i / 2], factors);
        }
    }
}

INLINE void lay_out(const float *sums, local float *results)
{
    results += FIRST_PIXEL % 32 * RESULT_ROW + FIRST_CHANNEL;
#pragma unroll
    for (int i = 0; i < 64; i += 4) {
        float4 four = {sums[i], sums[i + 1], sums[i + 2], sums[i + 3]};
        *(local float4 *)(results + i / 8 * 4 * RESULT_ROW + i % 8 * 8) = four;
    }
}

#endif
#endif
