/* The passes of a fast Fourier transform, in place. */
#include "sample.h"

int main(int argc, char **argv)
{
    int n = ARGUMENT(1, 256);
    double *re = malloc(n * sizeof *re), *im = calloc(n, sizeof *im);
    FILL(re, n, 1);
    for (int length = 2; length <= n; length *= 2) /* stays */
        for (int i = 0; i < n; i += length)        /* moved */
            for (int j = 0; j < length / 2; j++) {
                int a = i + j, b = a + length / 2;
                double c = cos(2 * M_PI * j / length), s = -sin(2 * M_PI * j / length);
                double r = re[b] * c - im[b] * s, m = re[b] * s + im[b] * c;
                re[b] = re[a] - r;
                im[b] = im[a] - m;
                re[a] += r;
                im[a] += m;
            }
    DIGEST("re", re, n);
    DIGEST("im", im, n);
}
