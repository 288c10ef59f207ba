/* G = (A B) (C D), in variable-length arrays. */
#include "sample.h"

static void product(int n, int m, double out[n][n], double left[n][m], double right[m][n])
{
    for (int i = 0; i < n; i++) /* moved: matrix product */
        for (int j = 0; j < n; j++) {
            out[i][j] = 0;
            for (int k = 0; k < m; ++k)
                out[i][j] += left[i][k] * right[k][j];
        }
}

int main(int argc, char **argv)
{
    int n = ARGUMENT(1, 41), m = n + 9;
    double *inputs = malloc(sizeof(double[4][n][m]));
    double(*E)[n] = malloc(sizeof(double[n][n]));
    double(*F)[n] = malloc(sizeof(double[n][n]));
    double(*G)[n] = malloc(sizeof(double[n][n]));
    FILL(inputs, 4 * n * m, 1);
    void *A = inputs, *B = inputs + n * m, *C = inputs + 2 * n * m, *D = inputs + 3 * n * m;
    product(n, m, E, A, B);
    product(n, m, F, C, D);
    product(n, n, G, E, F);
    DIGEST("G", (double *)G, n * n);
}
