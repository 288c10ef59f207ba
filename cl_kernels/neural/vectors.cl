/* Going over a layer's values, eight at a time on a CPU and four at a time on a GPU. */

/* `halves` are the weights in fp16, where PACKS. */
#define NETWORK \
    global float *arena, global const float *weights, global const half *halves, uint instances, \
        layer l

#define PACKS (KEY_PRECISION && !CPU)

#if CPU
#define WIDE CPU_LANES
typedef float8 vector;
typedef float8 __attribute__((aligned(4))) loose_vector;
#else
#define WIDE GPU_LANES
typedef float4 vector;
typedef float4 loose_vector;
#endif

/* CUDA has no ?: that goes lane by lane. */
#define WHERE(holds, yes, no) select((vector)(no), (vector)(yes), holds)

INLINE bool is_packed(const operand *o)
{
    return PACKS && o->halved;
}

INLINE global uchar *skip(global uchar *at, const operand *o, long values)
{
    return at + values * (is_packed(o) ? 2 : 4);
}

INLINE global uchar *start_of(global float *arena, global const float *weights, uint instances,
                              const operand *o, uint instance)
{
    global const float *buffer =
        o->size ? arena + (ulong)o->base * instances + (ulong)instance * o->size
                : weights + o->base;
    return skip((global uchar *)buffer, o, o->offset);
}

#define START_OF(o, instance) start_of(arena, weights, instances, o, instance)

/* Whether values of that size can move as one vector. */
INLINE bool is_whole(global const void *at, int size, int stride, int count)
{
    return stride == 1 && count == WIDE && (CPU || (size_t)at % (WIDE * size) == 0);
}

/* Lanes beyond `count` repeat the last. */
INLINE vector fetch_floats(global const float *at, int stride, int count)
{
    if (stride == 0)
        return (vector)*at;
    if (is_whole(at, 4, stride, count))
        return *(global const loose_vector *)at;
    vector lanes = 0.0f;
#pragma unroll
    for (int i = 0; i < WIDE; i++)
        ((float *)&lanes)[i] = at[min(i, count - 1) * stride];
    return lanes;
}

INLINE vector fetch(global const uchar *at, const operand *o, int stride, int count)
{
    if (!is_packed(o))
        return fetch_floats((global const float *)at, stride, count);
    vector lanes = 0.0f;
#if PACKS
    if (is_whole(at, 2, stride, count))
        return vloada_half4(0, (global const half *)at);
#pragma unroll
    for (int i = 0; i < WIDE; i++)
        ((float *)&lanes)[i] = vload_half(0, (global const half *)at + min(i, count - 1) * stride);
#endif
    return lanes;
}

#if CPU
/* A sum with 1.5 * 2^13 times a number's power of two keeps eleven of its bits. What is then too
 * large for fp16 overflows in the product. */
INLINE vector round_to_half(vector x)
{
    uint8 least = 0x38800000, most = 0x47800000; /* Oclgrind's clamp reads past scalars */
    vector large = as_float8(clamp(as_uint8(x) & 0x7f800000, least, most) + 0x6c00000);
    return (x + large - large) * 0x1p112f * 0x1p-112f;
}
#endif

INLINE void deposit(global uchar *at, const operand *o, int stride, int count, vector lanes)
{
    bool whole = is_whole(at, is_packed(o) ? 2 : 4, stride, count);
#if PACKS
    if (whole && is_packed(o)) {
        vstorea_half4(lanes, 0, (global half *)at);
        return;
    }
#elif KEY_PRECISION
    if (o->halved)
        lanes = round_to_half(lanes);
#endif
    if (whole) {
        *(global loose_vector *)at = lanes;
        return;
    }
#pragma unroll
    for (int i = 0; i < WIDE; i++) {
        if (i < count && is_packed(o))
            vstore_half(((float *)&lanes)[i], 0, (global half *)at + i * stride);
        else if (i < count)
            ((global float *)at)[i * stride] = ((float *)&lanes)[i];
    }
}

INLINE vector between(vector x, float low, float high)
{
    x = WHERE(x < low, low, x);
    return WHERE(x > high, high, x);
}

static vector activate_rarely(vector x, uint activation, float alpha, float beta)
{
    switch (activation) {
    case LEAKY:
        return WHERE(x < 0.0f, alpha * x, x);
    case ELU:
        return WHERE(x < 0.0f, alpha * (exp(x) - 1.0f), x);
    case HARD_SIGMOID:
        return between(alpha * x + beta, 0.0f, 1.0f);
    case HARD_SWISH:
        return x * between(x * (1.0f / 6) + 0.5f, 0.0f, 1.0f);
    case SIGMOID:
        return 1.0f / (1.0f + exp(-x));
    case SWISH:
        return x / (1.0f + exp(-alpha * x));
    case SOFTPLUS:
        return WHERE(x > 20.0f, x, log(1.0f + exp(x)));
    case TANH:
        return tanh(x);
    case GELU:
    case ERF: {
        vector error = erf(activation == GELU ? x * M_SQRT1_2_F : x);
        return activation == GELU ? 0.5f * x * (1.0f + error) : error;
    }
    case EXP:
        return exp(x);
    case LOG:
        return log(x);
    case ROOT:
        return sqrt(x);
    case RECIPROCAL:
        return 1.0f / x;
    case NEGATE:
        return -x;
    case ABSOLUTE:
        return fabs(x);
    case IS_NAN:
        return WHERE(x == x, 0.0f, 1.0f);
    case FLOOR:
        return floor(x);
    default:
        return ceil(x);
    }
}

INLINE vector activate(vector x, const layer *l)
{
    return l->activation == IDENTITY ? x
           : l->activation == CLIP   ? between(x, l->alpha, l->beta)
                                     : activate_rarely(x, l->activation, l->alpha, l->beta);
}

#define LAST (RANK - 1)

/* A work-item has some consecutive vectors of the layer's sides, none of which leaves its row. */
typedef struct {
    uint number, end;
    uint index[RANK];
    int count;        /* of its lanes that are in the row */
    int out, a, b, c; /* offsets */
} cursor;

INLINE void seek(cursor *at, const layer *l)
{
    uint in_row = (l->sides[LAST] + WIDE - 1) / WIDE, rest = at->number / in_row;
    at->index[LAST] = at->number % in_row * WIDE;
    at->out = at->a = at->b = at->c = 0;
#pragma unroll
    for (int i = LAST; i >= 0; i--) {
        if (i < LAST) {
            at->index[i] = l->sides[i] > 1 ? rest % l->sides[i] : 0;
            rest = l->sides[i] > 1 ? rest / l->sides[i] : rest;
        }
        at->out += (int)at->index[i] * l->out.strides[i];
        at->a += (int)at->index[i] * l->a.strides[i];
        at->b += (int)at->index[i] * l->b.strides[i];
        at->c += (int)at->index[i] * l->c.strides[i];
    }
    at->count = min(l->sides[LAST] - at->index[LAST], (uint)WIDE);
    at->end = rest ? 0 : at->end;
}

INLINE cursor first_vector(const layer *l)
{
    uint each = CPU ? CPU_VECTORS : 1;
    cursor at;
    at.number = get_global_id(0) * each;
    at.end = at.number + each;
    seek(&at, l);
    return at;
}

INLINE void next_vector(cursor *at, const layer *l)
{
    at->number++;
    at->index[LAST] += WIDE;
    if (!CPU)
        return;
    if (at->index[LAST] >= l->sides[LAST]) {
        seek(at, l);
        return;
    }
    at->out += WIDE * l->out.strides[LAST];
    at->a += WIDE * l->a.strides[LAST];
    at->b += WIDE * l->b.strides[LAST];
    at->c += WIDE * l->c.strides[LAST];
    at->count = min(l->sides[LAST] - at->index[LAST], (uint)WIDE);
}

#define EACH_VECTOR(at) for (cursor at = first_vector(&l); at.number < at.end; next_vector(&at, &l))
#define ADDRESS(name, step) skip(START_OF(&l.name, get_global_id(1)), &l.name, at.name + (step))
#define FETCH(name, step) fetch(ADDRESS(name, step), &l.name, l.name.strides[LAST], at.count)
#define DEPOSIT(value) \
    deposit(ADDRESS(out, 0), &l.out, l.out.strides[LAST], at.count, activate(value, &l))

/* The input under a tap, or -1 for padding. */
INLINE int find_tap(const window *w, int output, int tap)
{
    int at = output * w->stride + tap * w->dilation - w->before;
    if (w->spread > 1)
        at = at % w->spread ? -1 : at / w->spread;
    return (uint)at < w->inputs ? at : -1;
}
