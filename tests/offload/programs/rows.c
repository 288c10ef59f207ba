/* A product of matrices whose rows are allocated one by one, in turns. */
#include "sample.h"

int main(int argc, char **argv)
{
    int n = ARGUMENT(1, 45);
    double **a = malloc(n * sizeof *a), **b = malloc(n * sizeof *b), **c = malloc(n * sizeof *c);
    for (int i = 0; i < n; i++) {
        a[i] = malloc(n * sizeof **a);
        b[i] = malloc(n * sizeof **b);
        c[i] = calloc(n, sizeof **c);
        FILL(a[i], n, 2 * i);
        FILL(b[i], n, 2 * i + 1);
    }
    for (int i = 0; i < n; i++) /* moved: matrix product */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i][j] = c[i][j] + a[i][k] * b[k][j];
    for (int i = 0; i < n; i += n / 9 + 1)
        DIGEST("c", c[i], n);
    for (int i = 0; i < n; i++) {
        free(a[i]);
        free(b[i]);
        free(c[i]);
    }
}
