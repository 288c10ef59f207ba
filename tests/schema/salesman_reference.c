/* The travelling salesman in plain C, by a depth-first search. */
#include "../../docs/examples/salesman/problem.h"

static void extend(int map, answer tour, int placed, unsigned visited, answer *best)
{
    int last = tour.cities[placed - 1];
    if (placed == CITIES)
        tour.length += way_length(map, last, 0);
    if (tour.length >= best->length)
        return;
    if (placed == CITIES)
        *best = tour;
    for (int city = 1; city < CITIES; city++) {
        if (visited & 1U << city)
            continue;
        answer longer = tour;
        longer.cities[placed] = city;
        longer.length += way_length(map, last, city);
        extend(map, longer, placed + 1, visited | 1U << city, best);
    }
}

int main(int argc, char **argv)
{
    trial trial = read_trial(argc, argv, 1, MOST_MAPS);
    answer *answers = zeroed(trial.size, sizeof *answers);
    for (int map = 0; map < trial.size; map++) {
        answers[map].length = INT32_MAX;
        extend(map, (answer){0}, 1, 1, &answers[map]);
    }
    save(&trial, answers, trial.size * sizeof *answers);
    free(answers);
    return 0;
}
