/* The genetic algorithm of `evolve` on one core, with three ways to find a chromosome's error.
 *
 * Usage: serial-evolve plain|basis|moments ROWS FEATURES DEGREE GENERATIONS < angles
 *
 * Each row comes as floats: its scaled features, and then its target. `plain` computes each cosine
 * and sine as it needs it, `basis` computes them once, and `moments` also sums their products
 * once, as Weir does. Prints the seconds that a generation took, and the best fitness. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    POPULATION = 256,
    ELITE = 2,
    RIVALS = 4,
    BLOCK = 8, /* chromosomes that share each load of the basis */
#ifdef __AVX512F__
    LANES = 16,
#else
    LANES = 8,
#endif
    MOST_ROWS = 4096,
    MOST_GENES = 256,
};

typedef float floats __attribute__((vector_size(LANES * sizeof(float)), may_alias));
typedef struct chromosome {
    _Alignas(floats) float genes[MOST_GENES];
} chromosome;

/* Terms and targets are centred, which stands in for a0. What lies past their ends is zero. */
static size_t rows, features, degree, genes;
static float table[MOST_ROWS * (MOST_GENES + 1)], means[MOST_GENES], variance;
static _Alignas(floats) float targets[MOST_ROWS], pulls[MOST_GENES];
static floats basis[MOST_ROWS / LANES][MOST_GENES], form[MOST_GENES / LANES][MOST_GENES];

static float term(size_t row, size_t feature, size_t j, bool is_sine)
{
    float angle = (float)j * table[row * (features + 1) + feature];
    return is_sine ? sinf(angle) : cosf(angle);
}

static float centred(size_t row, size_t gene)
{
    return basis[row / LANES][gene][row % LANES];
}

static void centre(void)
{
    double mean = 0;
    for (size_t row = 0; row < rows; row++)
        mean += table[row * (features + 1) + features] / (double)rows;
    for (size_t row = 0; row < rows; row++) {
        targets[row] = (float)(table[row * (features + 1) + features] - mean);
        variance += targets[row] * targets[row] / (float)rows;
    }
    for (size_t k = 0; k < genes; k++) {
        for (size_t row = 0; row < rows; row++)
            means[k] += term(row, k / 2 / degree, k / 2 % degree + 1, k % 2) / (float)rows;
        for (size_t row = 0; row < rows; row++)
            basis[row / LANES][k][row % LANES] =
                term(row, k / 2 / degree, k / 2 % degree + 1, k % 2) - means[k];
    }
}

static void sum_moments(void)
{
    for (size_t j = 0; j < genes; j++) {
        for (size_t row = 0; row < rows; row++)
            pulls[j] -= 2 * centred(row, j) * targets[row] / (float)rows;
        for (size_t k = 0; k <= j; k++) {
            double sum = 0;
            for (size_t row = 0; row < rows; row++)
                sum += centred(row, j) * centred(row, k);
            form[j / LANES][k][j % LANES] =
                (float)(k < j ? 2 * sum / (double)rows : sum / (double)rows + 1e-6);
        }
    }
}

static void measure_plainly(const chromosome *block, float *errors)
{
    for (size_t b = 0; b < BLOCK; b++) {
        float constant = 0;
        for (size_t k = 0; k < genes; k++)
            constant -= block[b].genes[k] * means[k];
        errors[b] = 0;
        for (size_t row = 0; row < rows; row++) {
            const float *pair = block[b].genes;
            float miss = constant - targets[row];
            for (size_t i = 0; i < features; i++)
                for (size_t j = 1; j <= degree; j++, pair += 2)
                    miss += pair[0] * term(row, i, j, false) + pair[1] * term(row, i, j, true);
            errors[b] += miss * miss / (float)rows;
        }
    }
}

static inline void measure(const chromosome *block, float *errors, bool by_moments)
{
    floats totals[BLOCK] = {0};
    for (size_t at = 0; at < (by_moments ? genes : rows); at += LANES) {
        const floats *factors = by_moments ? form[at / LANES] : basis[at / LANES];
        floats sums[BLOCK];
        for (size_t b = 0; b < BLOCK; b++)
            sums[b] = by_moments ? *(floats *)(pulls + at) : -*(floats *)(targets + at);
        for (size_t k = 0; k < (by_moments ? at + LANES : genes); k++)
            for (size_t b = 0; b < BLOCK; b++)
                sums[b] += factors[k] * block[b].genes[k];
        for (size_t b = 0; b < BLOCK; b++)
            totals[b] += sums[b] * (by_moments ? *(const floats *)(block[b].genes + at) : sums[b]);
    }
    for (size_t b = 0; b < BLOCK; b++) {
        float sum = 0;
        for (size_t lane = 0; lane < LANES; lane++)
            sum += totals[b][lane];
        errors[b] = by_moments ? variance + sum : sum / (float)rows;
    }
}

static void measure_by_basis(const chromosome *block, float *errors)
{
    measure(block, errors, false);
}

static void measure_by_moments(const chromosome *block, float *errors)
{
    measure(block, errors, true);
}

static uint32_t draw(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

static float fraction(void)
{
    return (float)(draw() >> 8) * 0x1p-24F;
}

static size_t best_of(size_t rivals)
{
    size_t place = POPULATION;
    while (rivals--) {
        size_t rival = draw() % POPULATION;
        place = rival < place ? rival : place;
    }
    return place;
}

static void breed(const chromosome *from, const size_t *order, float *restrict child)
{
    const float *mother = from[order[best_of(RIVALS)]].genes,
                *father = from[order[best_of(RIVALS)]].genes;
    size_t one = best_of(1), other = best_of(1);
    const float *fitter = from[order[one < other ? one : other]].genes,
                *weaker = from[order[one < other ? other : one]].genes;
    float blend = fraction() < 0.9F ? 2 * fraction() - 1 : 0;
    float stride = fraction() < 0.9F ? 1.1F * fraction() : 0;
    for (size_t at = 0; at < genes; at += LANES) {
        uint32_t bits = draw();
        for (uint32_t lane = 0; lane < LANES; lane++) {
            size_t k = at + lane;
            float share = blend < 0 ? (float)(int)(bits >> lane & 1) : blend;
            child[k] =
                mother[k] + share * (father[k] - mother[k]) + stride * (fitter[k] - weaker[k]);
        }
    }
    if (stride > 0 && draw() % 2)
        child[(uint64_t)draw() * genes >> 32] += (2 * fraction() - 1) / (float)(4 << draw() % 10);
}

/* For so few, counting in vectors is quicker than sorting. */
static void rank(const float *errors, size_t *order)
{
    for (int i = 0; i < POPULATION; i++) {
        int ahead = 0;
        for (int j = 0; j < POPULATION; j++)
            ahead += (errors[j] < errors[i]) | ((errors[j] == errors[i]) & (j < i));
        order[ahead] = (size_t)i;
    }
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void evolve(void (*assess)(const chromosome *, float *), size_t generations)
{
    static chromosome populations[2][POPULATION];
    static float errors[2][POPULATION];
    static size_t order[POPULATION];
    for (size_t i = 0; i < POPULATION * genes; i++)
        populations[0][i / genes].genes[i % genes] =
            (2 * fraction() - 1) * 0.1F / sqrtf((float)genes);
    for (size_t i = 0; i < POPULATION; i += BLOCK)
        measure_by_basis(&populations[0][i], &errors[0][i]);
    rank(errors[0], order);

    double start = now();
    for (size_t generation = 0; generation < generations; generation++) {
        size_t old = generation % 2, new = 1 - old;
        for (size_t first = 0; first < POPULATION; first += BLOCK) {
            for (size_t i = first; i < first + BLOCK; i++)
                breed(populations[old], order, populations[new][i].genes);
            assess(&populations[new][first], &errors[new][first]);
            for (size_t i = first; i < first + BLOCK; i++) {
                if (i < ELITE || errors[old][order[i]] < errors[new][i]) {
                    memcpy(&populations[new][i], &populations[old][order[i]],
                           genes * sizeof(float));
                    errors[new][i] = errors[old][order[i]];
                }
            }
        }
        rank(errors[new], order);
    }
    printf("%g %f\n", (now() - start) / (double)generations, 1 - errors[generations % 2][order[0]]);
}

int main(int argc, char **argv)
{
    if (argc == 6) {
        rows = strtoul(argv[2], NULL, 10);
        features = strtoul(argv[3], NULL, 10);
        degree = strtoul(argv[4], NULL, 10);
        genes = 2 * features * degree;
    }
    if (!genes || genes > MOST_GENES || rows > MOST_ROWS ||
        fread(table, (features + 1) * sizeof *table, rows, stdin) != rows) {
        fputs(
            "usage: serial-evolve plain|basis|moments ROWS FEATURES DEGREE GENERATIONS < angles\n",
            stderr);
        return 2;
    }
    centre();
    sum_moments();
    evolve(*argv[1] == 'p'   ? measure_plainly
           : *argv[1] == 'b' ? measure_by_basis
                             : measure_by_moments,
           strtoul(argv[5], NULL, 10));
    return 0;
}
