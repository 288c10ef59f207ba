/* The genetic algorithm: a population for each of the model's outputs. */
#ifndef LEARN_GENETIC_H
#define LEARN_GENETIC_H

#include "basis.h"

enum {
    MOST_POINTS = 1024
};

/* The best fitness after every `step` generations. It is thinned as it fills. */
typedef struct curve {
    double fitness[MOST_POINTS];
    size_t count;
    uint64_t step;
    double latest;
} curve;

typedef struct population {
    float *genes;   /* for each target: the chromosomes, padded as the kernels have them */
    size_t targets; /* that have any */
    uint64_t generations;
    uint64_t owed; /* generations more, for the latest window */
    curve curve;
} population;

/* The same for the same two numbers, and unrelated for any others. */
uint64_t chance(uint64_t seed, uint64_t number);
/* Floats for each target. */
size_t population_stride(const weir_stage *stage, const model *model);
/* Breeds the generations that it owes, or some of them if the run is stopped, and leaves the
 * fittest in the model. */
weir_status population_evolve(population *population, const weir_stage *stage,
                              const moments *moments, model *model, weir_emitter *out,
                              weir_error *error);
/* Of the model's coefficients, on what the moments sum up. */
double fitness_of(const model *model, const moments *moments);

/* curve.c */
void curve_add(curve *curve, uint64_t generation, double fitness);
void curve_draw(const curve *curve, uint64_t generations, FILE *file);

#endif
