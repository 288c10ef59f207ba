/* A Fourier transform by its definition: of a length that is a power of two, and of another. */
#include "sample.h"

static void transform(int n, const double *re, const double *im, double *power)
{
    for (int k = 0; k < n; k++) { /* moved: FFT */
        double real = 0, imaginary = 0;
        for (int t = 0; t < n; t++) {
            double angle = 2 * M_PI * t * k / n;
            real += re[t] * cos(angle) + im[t] * sin(angle);
            imaginary += -re[t] * sin(angle) + im[t] * cos(angle);
        }
        power[k] = real + 2 * imaginary;
    }
}

int main(int argc, char **argv)
{
    int n = ARGUMENT(1, 128);
    double *re = malloc(n * sizeof *re), *im = malloc(n * sizeof *im),
           *power = malloc(n * sizeof *power);
    FILL(re, n, 1);
    FILL(im, n, 2);
    transform(n, re, im, power);
    DIGEST("whole", power, n);
    transform(50, re, im, power);
    DIGEST("part", power, 50);
}
