/* A stencil whose time loop swaps two pointers, and now and then looks at the result. */
#include "sample.h"

#define AT(i, j) ((i) * (n + 2) + (j))

int main(int argc, char **argv)
{
    int n = ARGUMENT(1, 50), steps = ARGUMENT(2, 20), cells = (n + 2) * (n + 2);
    double *now = malloc(cells * sizeof *now), *next = malloc(cells * sizeof *next);
    FILL(now, cells, 1);
    FILL(next, cells, 1);
    for (int t = 0; t < steps; t++) { /* stays */
        double change = 0;
        for (int i = 1; i <= n; i++) /* moved: reduction */
            for (int j = 1; j <= n; j++) {
                next[AT(i, j)] = 0.25 * (now[AT(i - 1, j)] + now[AT(i + 1, j)] + now[AT(i, j - 1)] +
                                         now[AT(i, j + 1)]);
                change = fmax(change, fabs(next[AT(i, j)] - now[AT(i, j)]));
            }
        double *old = now;
        now = next;
        next = old;
        if (t == steps / 2)
            printf("change %.6f, middle %.6f\n", change, now[AT(n / 2, n / 2)]);
    }
    DIGEST("u", now, cells);
}
