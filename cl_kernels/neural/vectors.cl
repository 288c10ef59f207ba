/* Going over a layer's values, eight at a time on a CPU and one at a time on a GPU. */

#define NETWORK global float *arena, global const float *weights, uint instances, layer l

#if CPU
#define WIDE 8
typedef float8 vector;
typedef float8 __attribute__((aligned(4))) loose_vector;
#else
#define WIDE 1
typedef float vector;
typedef float loose_vector;
#endif

#define START_OF(o, instance) \
    (((o).size ? arena + (ulong)(o).base * instances + (ulong)(instance) * (o).size \
               : (global float *)weights + (o).base) + \
     (o).offset)

/* Lanes beyond `count` repeat the last. */
INLINE vector fetch(global const float *at, int stride, int count)
{
    if (WIDE == 1 || stride == 0)
        return *at;
    if (stride == 1 && count == WIDE)
        return *(global const loose_vector *)at;
    vector lanes = 0.0f;
    for (int i = 0; i < WIDE; i++)
        ((float *)&lanes)[i] = at[(i < count ? i : count - 1) * stride];
    return lanes;
}

INLINE void deposit(global float *at, int stride, int count, vector lanes)
{
    if (WIDE == 1 || (stride == 1 && count == WIDE))
        *(global loose_vector *)at = lanes;
    else
        for (int i = 0; i < count; i++)
            at[i * stride] = ((float *)&lanes)[i];
}

INLINE vector between(vector x, float low, float high)
{
    x = x < low ? (vector)low : x;
    return x > high ? (vector)high : x;
}

static vector activate_rarely(vector x, uint activation, float alpha, float beta)
{
    switch (activation) {
    case LEAKY:
        return x < 0.0f ? alpha * x : x;
    case ELU:
        return x < 0.0f ? alpha * (exp(x) - 1.0f) : x;
    case HARD_SIGMOID:
        return between(alpha * x + beta, 0.0f, 1.0f);
    case HARD_SWISH:
        return x * between(x * (1.0f / 6) + 0.5f, 0.0f, 1.0f);
    case SIGMOID:
        return 1.0f / (1.0f + exp(-x));
    case SOFTPLUS:
        return x > 20.0f ? x : log(1.0f + exp(x));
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
#define ADDRESS(name) (START_OF(l.name, get_global_id(1)) + at.name)
#define FETCH(name, step) fetch(ADDRESS(name) + (step), l.name.strides[LAST], at.count)
#define DEPOSIT(value) deposit(ADDRESS(out), l.out.strides[LAST], at.count, activate(value, &l))

/* The input under a tap, or -1 for padding. */
INLINE int find_tap(const window *w, int output, int tap)
{
    int at = output * w->stride + tap * w->dilation - w->before;
    if (w->spread > 1)
        at = at % w->spread ? -1 : at / w->spread;
    return at >= 0 && at < w->inputs ? at : -1;
}
