/* The textbook product of flat matrices of floats. */
#include "sample.h"

static void multiply(const float *a, const float *b, float *c, size_t n)
{
    for (size_t i = 0; i < n; i++) /* moved: matrix product */
        for (size_t j = 0; j < n; j++) {
            float sum = 0;
            for (size_t k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

int main(int argc, char **argv)
{
    size_t n = ARGUMENT(1, 67);
    float *a = malloc(n * n * sizeof *a), *b = malloc(n * n * sizeof *b),
          *c = malloc(n * n * sizeof *c);
    FILL(a, n * n, 1);
    FILL(b, n * n, 2);
    multiply(a, b, c, n);
    DIGEST("c", c, n * n);
}
