/* The generations of a genetic algorithm. Dimension 1 of each launch is the model's output, which
 * has a population of its own. A chromosome's genes lie together.
 *
 * The mean squared error is a quadratic form in the genes w. Less a constant it is the sum over j
 * of w[j] (pulls[j] + the sum over k <= j of w[k] form[k][j]), whose cost is the same for any
 * number of rows. */

#define LARGEST_GENE 16.0f
/* The chromosomes of a work-group. A population is too small to fill a GPU with more. */
#define LITTER (CPU ? BLOCK : 1)

typedef struct {
    global const float *form, *pulls;
    uint length;
} objective;

/* Gives `errors` for a litter of chromosomes. `parts` has room for a strip for each. */
INLINE void measure(objective goal, global const float *genes, local floats *parts,
                    local float *errors)
{
    EACH_OF_STRIP (lane) {
        floats totals[LITTER], sums[LITTER];
        EACH_OF (LITTER, b)
            totals[b] = 0.0f;
        for (uint j = lane; j < goal.length; j += STRIP) {
            EACH_OF (LITTER, b)
                sums[b] = AT(goal.pulls + j);
            add_products(sums, LITTER, goal.form + j, goal.length, genes, goal.length, 1,
                         j / WHOLE * WHOLE + WHOLE);
            EACH_OF (LITTER, b)
                totals[b] = fma(sums[b], AT(genes + b * goal.length + j), totals[b]);
        }
        EACH_OF (LITTER, b)
            parts[(b * STRIP + lane) / WIDTH] = totals[b];
    }
    MEET();
    for (uint b = get_local_id(0); b < LITTER; b += GROUP) {
        float4 sum = 0.0f;
        for (uint i = 0; i < STRIP / 4; i++)
            sum += vload4(i, (local float *)parts + b * STRIP);
        errors[b] = (sum.x + sum.y) + (sum.z + sum.w);
    }
    MEET();
}

/* Of this work-group's litter, among all the populations. */
INLINE size_t first_of_litter(void)
{
    return (get_group_id(1) * get_num_groups(0) + get_group_id(0)) * LITTER;
}

/* A work-group for each litter of chromosomes. */
IN_GROUPS_OF(GROUP)
kernel void assess(global const float *form, global const float *pulls, uint length,
                   global const float *genes, global float *errors)
{
    local floats parts[LITTER * STRIP / WIDTH];
    local float found[LITTER];
    objective goal = {form, pulls + get_group_id(1) * length, length};
    measure(goal, genes + first_of_litter() * length, parts, found);
    for (uint b = get_local_id(0); b < LITTER; b += GROUP)
        errors[first_of_litter() + b] = found[b];
    MEET();
}

/* A work-group for each strip of chromosomes. Each counts those that are ahead of it, and so finds
 * its place in `order`. The fittest also notes its error in `best`. */
IN_GROUPS_OF(GROUP)
kernel void rank(global const float *errors, global uint *order, uint population,
                 global float *best, uint generation)
{
    const uint padded = (population + WHOLE - 1) / WHOLE * WHOLE;
    errors += get_group_id(1) * padded;
    order += get_group_id(1) * padded;
    EACH_OF_STRIP (lane) {
        uint first = get_group_id(0) * STRIP + lane, near = first / WHOLE * WHOLE, i = 0;
        if (first >= population)
            break;
        floats own = AT(errors + first);
        ints ahead = 0;
        for (; i < near; i++)
            ahead = errors[i] <= own ? ahead + 1 : ahead;
        for (; i < min(near + WHOLE, population); i++)
            ahead =
                (errors[i] < own) | ((errors[i] == own) & (i < PLACES(first))) ? ahead + 1 : ahead;
        for (; i < population; i++)
            ahead = errors[i] < own ? ahead + 1 : ahead;
        for (i = first; i < min(first + WIDTH, population); i++) {
            int place = ((int *)&ahead)[i - first];
            order[place] = i;
            if (!place)
                best[generation * get_num_groups(1) + get_group_id(1)] = errors[i];
        }
    }
}

INLINE uint scramble(uint x)
{
    x = (x ^ x >> 16) * 0x85ebca6bu;
    x = (x ^ x >> 13) * 0xc2b2ae35u;
    return x ^ x >> 16;
}

INLINE uint draw(uint *dice)
{
    return scramble(*dice += 0x9e3779b9u);
}

INLINE uint draw_below(uint *dice, uint limit)
{
    return (uint)((ulong)draw(dice) * limit >> 32);
}

INLINE float draw_fraction(uint *dice)
{
    return (float)(draw(dice) >> 8) * 0x1p-24f;
}

typedef struct {
    global const float *errors;
    global const uint *order;
    uint size, selection, rivals;
} parents;

/* The roulette's slots are as wide as a fitness is above the worst. Drawing a slot and accepting it
 * in that proportion needs no running sum. By rank, the chances fall in a straight line, as do
 * those of the better of two. */
INLINE uint choose(parents from, uint *dice)
{
    uint place = from.size;
    if (from.selection == ROULETTE) {
        float worst = from.errors[from.order[from.size - 1]];
        float widest = worst - from.errors[from.order[0]];
        for (uint spins = 0; spins < 64; spins++) {
            uint slot = draw_below(dice, from.size);
            if (draw_fraction(dice) * widest <= worst - from.errors[slot])
                return slot;
        }
        return from.order[0];
    }
    for (uint i = 0; i < (from.selection == RANK ? 2 : from.rivals); i++)
        place = min(place, draw_below(dice, from.size));
    return from.order[place];
}

/* How one child comes about. */
typedef struct {
    uint mother, father;
    float blend;   /* the father's share of every gene; or if negative, */
    uint shuffle;  /* what decides from which parent each gene comes */
    uint from, to; /* two others, the second the fitter, */
    float stride;  /* and how much of their difference is added */
    uint gene;     /* one more mutation, */
    float jolt;    /* of any size from 1/4 to 1/2048 */
} recipe;

INLINE recipe conceive(parents from, uint dice, uint genes, float crossover, float mutation,
                       float spread)
{
    recipe made;
    made.mother = choose(from, &dice);
    made.father = choose(from, &dice);
    made.blend = 2.0f * draw_fraction(&dice) - 1.0f;
    made.blend = draw_fraction(&dice) < crossover ? made.blend : 0.0f;
    made.shuffle = draw(&dice);
    uint one = draw_below(&dice, from.size), other = draw_below(&dice, from.size);
    made.from = from.order[max(one, other)];
    made.to = from.order[min(one, other)];
    made.gene = draw_below(&dice, genes);
    float mutates = draw_fraction(&dice) < mutation;
    made.stride = mutates * spread * draw_fraction(&dice);
    float size = as_float((125 - draw_below(&dice, 10)) << 23);
    float jolts = draw(&dice) & 1;
    made.jolt = mutates * jolts * size * (2.0f * draw_fraction(&dice) - 1.0f);
    return made;
}

INLINE floats express(recipe r, global const float *genes, uint length, uint j)
{
    floats mother = AT(genes + r.mother * length + j), father = AT(genes + r.father * length + j);
    uints bits = (uints)scramble(r.shuffle + j / WHOLE) >> PLACES(j % WHOLE) & 1u;
    floats child = r.blend >= 0.0f ? fma((floats)r.blend, father - mother, mother)
                   : bits != 0u    ? father
                                   : mother;
    floats difference = AT(genes + r.to * length + j) - AT(genes + r.from * length + j);
    child = fma((floats)r.stride, difference, child);
    child = PLACES(j) == r.gene ? child + r.jolt : child;
    child = child < LARGEST_GENE ? child : (floats)LARGEST_GENE;
    return child > -LARGEST_GENE ? child : (floats)-LARGEST_GENE;
}

/* A work-group for each litter of places in the next generation. A child is bred for each. It
 * yields to the chromosome of that rank if that is of the elite or, when places are `contested`,
 * fitter.
 */
IN_GROUPS_OF(GROUP)
kernel void breed(global const float *form, global const float *pulls, uint length,
                  global const float *genes, global const float *errors, global const uint *order,
                  global float *next_genes, global float *next_errors, uint population, uint count,
                  uint elite, uint contested, uint selection, uint rivals, float crossover,
                  float mutation, float spread, uint luck)
{
    local floats parts[LITTER * STRIP / WIDTH];
    local recipe recipes[LITTER];
    local float found[LITTER];
    const uint output = get_group_id(1), first = get_group_id(0) * LITTER;
    const size_t start = first_of_litter() - first;
    parents from = {errors + start, order + start, population, selection, rivals};
    genes += start * length;
    next_genes += first_of_litter() * length;

    for (uint b = get_local_id(0); b < LITTER; b += GROUP) {
        uint dice = scramble(scramble(luck + output) ^ (first + b));
        recipes[b] = conceive(from, dice, count, crossover, mutation, spread);
    }
    MEET();
    for (uint b = 0; b < LITTER; b++)
        for (uint j = get_local_id(0) * WIDTH; j < length; j += GROUP * WIDTH)
            AT(next_genes + b * length + j) = express(recipes[b], genes, length, j);
    MEET();
    objective goal = {form, pulls + output * length, length};
    measure(goal, next_genes, parts, found);

    for (uint b = 0; b < LITTER; b++) {
        uint holder = from.order[min(first + b, population - 1)];
        bool stays = first + b < elite || (contested && from.errors[holder] < found[b]);
        for (uint j = get_local_id(0) * WIDTH; stays && j < length; j += GROUP * WIDTH)
            AT(next_genes + b * length + j) = AT(genes + holder * length + j);
        if (get_local_id(0) == 0)
            next_errors[first_of_litter() + b] = stays ? from.errors[holder] : found[b];
    }
    MEET();
}
