/* Convolutions of 3 by 3 with a border of zeros, pooling, and a dense layer. */
#include "layers.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))

void convolve(const layer *l, const float *in, float *out, int side)
{
    for (int o = 0; o < l->outputs; o++) /* moved: convolution */
        for (int y = 0; y < side; y++)
            for (int x = 0; x < side; x++) {
                float sum = l->biases[o];
                for (int c = 0; c < l->inputs; c++)
                    for (int ky = 0; ky < 3; ky++)
                        for (int kx = 0; kx < 3; kx++) {
                            int iy = y + ky - 1, ix = x + kx - 1;
                            if (iy >= 0 && iy < side && ix >= 0 && ix < side)
                                sum += in[(c * side + iy) * side + ix] *
                                       l->weights[((o * l->inputs + c) * 3 + ky) * 3 + kx];
                        }
                out[(o * side + y) * side + x] = relu(sum);
            }
}

void pool(const float *in, float *out, int channels, int side)
{
    int half = side / 2;
    for (int c = 0; c < channels; c++) /* moved */
        for (int y = 0; y < half; y++)
            for (int x = 0; x < half; x++) {
                const float *corner = in + (c * side + 2 * y) * side + 2 * x;
                out[(c * half + y) * half + x] =
                    MAX(MAX(corner[0], corner[1]), MAX(corner[side], corner[side + 1]));
            }
}

void dense(const layer *l, const float *in, float *out)
{
    for (int o = 0; o < l->outputs; o++) { /* moved */
        out[o] = l->biases[o];
        for (int i = 0; i < l->inputs; i++)
            out[o] += l->weights[o * l->inputs + i] * in[i];
    }
}
