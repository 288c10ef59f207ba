/* Vector addition in plain C. */
#include "../../docs/examples/addition/problem.h"

int main(int argc, char **argv)
{
    trial trial = read_trial(argc, argv, USUAL_LENGTH, LONGEST);
    float *sum = zeroed(trial.size, sizeof *sum);
    for (int i = 0; i < trial.size; i++)
        sum[i] = addend(0, i) + addend(1, i);
    save(&trial, sum, trial.size * sizeof *sum);
    free(sum);
    return 0;
}
