/* Gaussian elimination without pivoting. */
#include "sample.h"

static void factor(int n, double *a)
{
    for (int k = 0; k < n; k++) {       /* stays: depend */
        for (int i = k + 1; i < n; i++) /* moved */
            a[i * n + k] /= a[k * n + k];
        for (int i = k + 1; i < n; i++) /* moved */
            for (int j = k + 1; j < n; j++)
                a[i * n + j] -= a[i * n + k] * a[k * n + j];
    }
}

int main(int argc, char **argv)
{
    int n = ARGUMENT(1, 40);
    double *a = malloc(sizeof *a * n * n);
    FILL(a, n * n, 1);
    for (int i = 0; i < n; i++)
        a[i * n + i] += n;
    factor(n, a);
    DIGEST("a", a, n * n);
}
