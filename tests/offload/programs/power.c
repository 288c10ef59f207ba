/* The largest eigenvalue by power iteration: products with a vector, and a norm. */
#include "sample.h"

static double dot(const double *a, const double *b, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

int main(int argc, char **argv)
{
    int n = ARGUMENT(1, 90), rounds = ARGUMENT(2, 6);
    double *a = malloc(sizeof *a * n * n), *x = malloc(sizeof *x * n), *y = malloc(sizeof *y * n);
    double norm = 0;
    FILL(a, n * n, 1);
    FILL(x, n, 2);
    for (int round = 0; round < rounds; round++) {
        norm = 0;
        for (int i = 0; i < n; i++) { /* moved: reduction */
            y[i] = dot(a + (long)i * n, x, n);
            norm += y[i] * y[i];
        }
        norm = sqrt(norm);
        for (int i = 0; i < n; i++) /* moved */
            x[i] = y[i] / norm;
    }
    printf("%.6f\n", norm);
    DIGEST("x", x, n);
}
