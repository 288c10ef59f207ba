/* Similarity propagation in plain C and in doubles, as it is defined: over each pair of links. */
#include <math.h>

#include "../../docs/examples/similarity/problem.h"

typedef struct edge {
    int from, to;
} edge;

static void step(int count, const edge *edges, int edge_count, const double *before, double *after)
{
    int *leaving = zeroed(count, sizeof *leaving);
    for (int i = 0; i < edge_count; i++)
        leaving[edges[i].from]++;
    for (int pair = 0; pair < count * count; pair++)
        after[pair] = (1 - SHARE) * before[pair];
    for (const edge *a = edges; a < edges + edge_count; a++)
        for (const edge *b = edges; b < edges + edge_count; b++)
            after[a->to * count + b->to] +=
                SHARE * before[a->from * count + b->from] / leaving[a->from] / leaving[b->from];
    free(leaving);
}

int main(int argc, char **argv)
{
    trial trial = read_trial(argc, argv, USUAL_ELEMENTS, MOST_ELEMENTS);
    int count = trial.size, pairs = count * count, edge_count = 0;
    edge *edges = zeroed(count * MOST_SOURCES, sizeof *edges);
    for (int to = 0; to < count; to++)
        for (int which = 0; which < source_count(to); which++)
            edges[edge_count++] = (edge){source_of(to, which, count), to};
    double *squares = zeroed(2 * pairs, sizeof *squares);
    for (int pair = 0; pair < pairs; pair++)
        squares[pair] = 1 - fabsf(label_of(pair / count) - label_of(pair % count));
    for (int i = 0; i < trial.steps; i++)
        step(count, edges, edge_count, squares + i % 2 * pairs, squares + (i + 1) % 2 * pairs);
    save(&trial, squares + trial.steps % 2 * pairs, pairs * sizeof *squares);
    free(squares);
    free(edges);
    return 0;
}
