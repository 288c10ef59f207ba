/* Whether linear inequalities can hold together, by Fourier and Motzkin's elimination. A product of
 * symbols is an unknown of its own. Whatever does not fit is left out, which only adds solutions.
 */
#include "symbols.h"

enum {
    COLUMNS = 64, /* the first is the constant */
    MOST_ROWS = 400,
    BOTH = -1,
};

/* The sum of each coefficient times its unknown is not negative. */
typedef struct row {
    long at[COLUMNS];
} row;

struct system_of {
    LIST(const symbol) shared, seen[2];
    struct {
        const term *term;
        int iteration;
    } unknowns[COLUMNS];
    size_t columns, count;
    row rows[MOST_ROWS];
    bool is_contradicted;
};

system_of *new_system(void)
{
    system_of *self = certain(malloc(sizeof *self));
    memset(self, 0, offsetof(system_of, rows));
    self->is_contradicted = false;
    self->columns = 1;
    return self;
}

void share_symbol(system_of *self, const symbol *symbol)
{
    PUSH(self->shared, symbol);
}

static long common_divisor(long a, long b)
{
    return b ? common_divisor(b, a % b) : labs(a);
}

/* The unknowns are integers, so dividing a row may round its constant down. */
static void add_row(system_of *self, row added)
{
    long divisor = 0;
    for (size_t i = 1; i < self->columns; i++)
        divisor = common_divisor(added.at[i], divisor);
    if (!divisor) {
        self->is_contradicted |= added.at[0] < 0;
        return;
    }
    added.at[0] = added.at[0] / divisor - (added.at[0] % divisor < 0);
    for (size_t i = 1; i < self->columns; i++)
        added.at[i] /= divisor;
    for (row *known = self->rows; known < self->rows + self->count; known++) {
        if (memcmp(known->at + 1, added.at + 1, (self->columns - 1) * sizeof(long)) == 0) {
            known->at[0] = added.at[0] < known->at[0] ? added.at[0] : known->at[0];
            return;
        }
    }
    if (self->count < MOST_ROWS)
        self->rows[self->count++] = added;
}

static size_t column_of(system_of *self, const term *wanted, int iteration)
{
    bool is_shared = true;
    for (size_t i = 0; i < wanted->degree; i++) {
        const symbol *factor = wanted->factors[i];
        is_shared &= factor->is_invariant || HAS(self->shared, factor);
        if (factor->facts && !HAS(self->seen[iteration], factor)) {
            PUSH(self->seen[iteration], factor);
            assume_facts(self, factor->facts, iteration);
        }
    }
    iteration = is_shared ? BOTH : iteration;
    if (!wanted->degree)
        return 0;
    for (size_t i = 1; i < self->columns; i++)
        if (self->unknowns[i].iteration == iteration &&
            same_factors(self->unknowns[i].term, wanted))
            return i;
    if (self->columns == COLUMNS)
        return NONE;
    self->unknowns[self->columns].term = wanted;
    self->unknowns[self->columns].iteration = iteration;
    return self->columns++;
}

static bool enter(system_of *self, row *sum, long sign, const polynomial *added, int iteration)
{
    if (!added)
        return false;
    EACH (own, added->terms) {
        size_t column = column_of(self, own, iteration);
        if (column == NONE)
            return false;
        sum->at[column] += sign * own->coefficient;
    }
    return true;
}

void assume_facts(system_of *self, const fact *facts, int iteration)
{
    for (; facts; facts = facts->next) {
        row sum = {{0}};
        if (!facts->is_unequal && enter(self, &sum, 1, facts->about, iteration))
            add_row(self, sum);
    }
}

static void compare(system_of *self, long sign, const polynomial *first, const polynomial *second)
{
    row sum = {{0}};
    if (enter(self, &sum, sign, first, 0) && enter(self, &sum, -sign, second, 1))
        add_row(self, sum);
}

void assume_at_least(system_of *self, const polynomial *first, const polynomial *second)
{
    compare(self, 1, first, second);
}

void assume_equal(system_of *self, const polynomial *first, const polynomial *second)
{
    compare(self, 1, first, second);
    compare(self, -1, first, second);
}

/* The one that makes the fewest new rows. Large coefficients wait, since they allow rounding. */
static size_t easiest_column(const system_of *self)
{
    size_t best = 0, fewest = NONE;
    for (size_t column = 1; column < self->columns; column++) {
        size_t above = 0, below = 0, large = 0;
        for (size_t i = 0; i < self->count; i++) {
            above += self->rows[i].at[column] > 0;
            below += self->rows[i].at[column] < 0;
            large |= labs(self->rows[i].at[column]) > 1;
        }
        size_t cost = above * below * (1 + large * MOST_ROWS);
        if (above + below && cost < fewest) {
            best = column;
            fewest = cost;
        }
    }
    return best;
}

static void add_combination(system_of *self, const row *above, const row *below, size_t column)
{
    row sum = {{0}};
    for (size_t i = 0; i < self->columns; i++) {
        long first, second;
        if (__builtin_mul_overflow(above->at[i], -below->at[column], &first) ||
            __builtin_mul_overflow(below->at[i], above->at[column], &second) ||
            __builtin_add_overflow(first, second, &sum.at[i]) || sum.at[i] == OFFLOAD_LEAST)
            return;
    }
    add_row(self, sum);
}

static void eliminate(system_of *self, size_t column)
{
    row *with = allocate(self->count, sizeof *with);
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < self->count; i++)
        *(self->rows[i].at[column] ? &with[count++] : &self->rows[kept++]) = self->rows[i];
    self->count = kept;
    for (const row *above = with; above < with + count; above++)
        for (const row *below = with; below < with + count && above->at[column] > 0; below++)
            if (below->at[column] < 0 && self->count < MOST_ROWS)
                add_combination(self, above, below, column);
    free(with);
}

bool may_be_solved(system_of *self)
{
    while (self->count && !self->is_contradicted)
        eliminate(self, easiest_column(self));
    bool may = !self->is_contradicted;
    free(self);
    return may;
}
