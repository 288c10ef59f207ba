/* Conjugate gradients. The device decides each step and when to stop, so the host only enqueues.
 *
 * Dimension 1 of every grid is the systems, and the work-groups along dimension 0 share the rows.
 */

/* These three are as in gradients.h. */
typedef struct {
    ulong input, output, scratch;
    uint size, stride, output_stride, sample, most_iterations, unused;
} equations;

enum {
    RUNNING,
    SOLVED,
    EXHAUSTED,
    INDEFINITE,
    OUT_OF_RANGE
};

typedef struct {
    double first_squares, squares, step, memory;
    uint iterations, verdict, is_loaded, unused;
} progress;

/* A system has two, so that one launch can read the old and write the new. */
#define STATE global const equations *systems, global progress *states, global double *scratch
#define SYSTEM (systems + get_group_id(1))
#define PROGRESS(turn) (states + 2 * get_group_id(1) + (turn) % 2)
#define SUMS (sums + get_group_id(1) * get_num_groups(0))

INLINE uint padded(uint size)
{
    return (size + SLICE - 1) / SLICE * SLICE;
}

INLINE void find_vectors(global const equations *self, global double *scratch, vectors *v)
{
    size_t pitch = padded(self->size) + SLICE;
    v->size = self->size;
    v->residual = scratch + self->scratch + SLICE;
    v->product = v->residual + pitch;
    v->direction = v->product + pitch;
    v->image = v->direction + pitch;
    v->solution = v->image + pitch;
}

/* Of weir_sample, beyond those of images. */
enum {
    F64 = 4,
    I32,
    I64
};

INLINE double sample_at(global const uchar *array, uint sample, size_t index)
{
    switch (sample) {
    case U8:
        return array[index];
    case U16:
        return ((global const ushort *)array)[index];
    case F32:
        return ((global const float *)array)[index];
    case I32:
        return ((global const int *)array)[index];
    case I64:
        return (double)((global const long *)array)[index];
    default:
        return ((global const double *)array)[index];
    }
}

/* Comparisons are so written that NaN fails them. */
INLINE void decide(progress *now, double2 sums, double tolerance, uint most_iterations)
{
    bool is_first = !now->iterations;
    now->first_squares = is_first ? sums.x : now->first_squares;
    now->memory = is_first ? 0 : sums.x / now->squares;
    double curvature = is_first ? sums.y : sums.y - now->memory * sums.x / now->step;
    now->squares = sums.x;
    now->step = sums.x / curvature;
    if (is_first && now->is_loaded && !(sums.x > 1e-260 && sums.x < 1e260))
        now->verdict = OUT_OF_RANGE;
    else if (sums.x <= tolerance * tolerance * now->first_squares)
        now->verdict = SOLVED;
    else if (!(curvature > 0))
        now->verdict = INDEFINITE;
    else if (now->iterations == most_iterations)
        now->verdict = EXHAUSTED;
    else
        now->iterations++;
}

#define SCALING global const double *scales, double scale

/* Starts from a solution of zero, and tells whether this work-item's rows hold anything. Without
 * `scales`, every row has the one `scale`. */
INLINE bool load_rows(global const equations *self, global const uchar *input, const vectors *v,
                      SCALING)
{
    bool is_loaded = false, is_plain = self->sample == F64 && self->stride == 1;
    FOR_ROWS (first, padded(v->size) + SLICE) {
        if (is_plain && first + ROW_COUNT <= v->size) {
            rows load = ROWS((global const double *)(input + self->input) + first) *
                        (scales ? ROWS(scales + first) : (rows)scale);
            is_loaded = is_loaded || sum_of(fabs(load)) != 0;
            SET_ROWS(v->residual + first, load);
        } else {
            for (uint row = first; row < first + ROW_COUNT; row++) {
                double load = 0;
                if (row < v->size)
                    load =
                        sample_at(input + self->input, self->sample, (size_t)row * self->stride) *
                        (scales ? scales[row] : scale);
                is_loaded |= load != 0;
                v->residual[row] = load;
            }
        }
        SET_ROWS(v->direction + first, (rows)0);
        SET_ROWS(v->image + first, (rows)0);
        SET_ROWS(v->solution + first, (rows)0);
        if (first < SLICE)
            SET_ROWS(v->residual - SLICE + first, (rows)0);
    }
    return is_loaded;
}

/* Undoes the scaling. */
INLINE void store_rows(global const equations *self, global uchar *output, const vectors *v,
                       SCALING)
{
    global double *result = (global double *)(output + self->output);
    FOR_ROWS (first, v->size) {
        if (self->output_stride == 1 && first + ROW_COUNT <= v->size)
            SET_ROWS(result + first,
                     ROWS(v->solution + first) * (scales ? ROWS(scales + first) : (rows)scale));
        else
            for (uint row = first; row < min(first + ROW_COUNT, v->size); row++)
                result[(size_t)row * self->output_stride] =
                    v->solution[row] * (scales ? scales[row] : scale);
    }
}

kernel IN_GROUPS_OF(GROUP_SIZE)
void begin(BATCH, STATE, SCALING)
{
    vectors v;
    find_vectors(SYSTEM, scratch, &v);
    if (load_rows(SYSTEM, input0, &v, scales, scale))
        PROGRESS(0)->is_loaded = 1;
}

/* One work-group iterates by itself, on a system so small that launches would take longer. On a CPU
 * it also begins and finishes, while the vectors are in its cache. */
kernel IN_GROUPS_OF(GROUP_SIZE)
void iterate(BATCH, STATE, MATRIX, SCALING, double tolerance, uint turn, uint count)
{
    local double2 shared[GROUP_SIZE];
    vectors v;
    find_vectors(SYSTEM, scratch, &v);
    progress now = *PROGRESS(turn);
    bool was_running = now.verdict == RUNNING;
    if (CPU && !turn)
        now.is_loaded = load_rows(SYSTEM, input0, &v, scales, scale);
    for (uint i = 0; i < count && now.verdict == RUNNING; i++) {
        double2 sums = group_sum(multiply_rows(THE_MATRIX, &v), shared);
        decide(&now, sums, tolerance, SYSTEM->most_iterations);
        if (now.verdict == RUNNING)
            update_rows(&v, now.step, now.memory);
        SYNCHRONISE();
    }
    if (CPU && was_running && now.verdict != RUNNING)
        store_rows(SYSTEM, output, &v, scales, scale);
    if (get_local_id(0) == 0)
        *PROGRESS(turn + 1) = now;
    SYNCHRONISE();
}

/* Otherwise an iteration is this and the next. Each work-group leaves its sums. */
kernel IN_GROUPS_OF(GROUP_SIZE)
void multiply(BATCH, STATE, MATRIX, global double2 *sums, uint turn)
{
    local double2 shared[GROUP_SIZE];
    if (PROGRESS(turn)->verdict != RUNNING)
        return;
    vectors v;
    find_vectors(SYSTEM, scratch, &v);
    double2 sum = group_sum(multiply_rows(THE_MATRIX, &v), shared);
    if (get_local_id(0) == 0)
        SUMS[get_group_id(0)] = sum;
    SYNCHRONISE();
}

/* Every work-group adds those up in the same order, and so decides the same. */
kernel IN_GROUPS_OF(GROUP_SIZE)
void update(BATCH, STATE, global const double2 *sums, double tolerance, uint turn)
{
    local double2 shared[GROUP_SIZE];
    double2 own = 0;
    for (uint i = get_local_id(0); i < get_num_groups(0); i += GROUP_SIZE)
        own += SUMS[i];
    double2 sum = group_sum(own, shared);
    progress now = *PROGRESS(turn);
    if (now.verdict == RUNNING)
        decide(&now, sum, tolerance, SYSTEM->most_iterations);
    if (get_global_id(0) == 0)
        *PROGRESS(turn + 1) = now;
    vectors v;
    find_vectors(SYSTEM, scratch, &v);
    if (now.verdict == RUNNING)
        update_rows(&v, now.step, now.memory);
    SYNCHRONISE();
}

kernel IN_GROUPS_OF(GROUP_SIZE)
void finish(BATCH, STATE, SCALING)
{
    vectors v;
    find_vectors(SYSTEM, scratch, &v);
    store_rows(SYSTEM, output, &v, scales, scale);
}
