/* Classifies made-up pictures with made-up weights. */
#include "../sample.h"
#include "layers.h"

enum {
    CLASSES = 10
};

static layer new_layer(int inputs, int outputs, int taps, unsigned seed)
{
    int count = inputs * outputs * taps;
    layer made = {inputs, outputs, malloc(count * sizeof(float)), malloc(outputs * sizeof(float))};
    for (int i = 0; i < count; i++)
        made.weights[i] = (NEXT(seed) - 0.5) * sqrt(24.0 / (inputs * taps));
    FILL(made.biases, outputs, seed);
    return made;
}

static void forward(const layer *net, const float *picture, float *a, float *b, int side,
                    float *scores)
{
    convolve(&net[0], picture, a, side);
    for (int i = 1; i <= 3; i++) {
        convolve(&net[i], a, b, side);
        pool(b, a, net[i].outputs, side);
        side /= 2;
    }
    dense(&net[4], a, scores);
}

int main(int argc, char **argv)
{
    int side = ARGUMENT(1, 16), wide = ARGUMENT(2, 8), pictures = ARGUMENT(3, 2);
    layer net[] = {new_layer(3, wide, 9, 1), new_layer(wide, wide, 9, 2),
                   new_layer(wide, 2 * wide, 9, 3), new_layer(2 * wide, 4 * wide, 9, 4),
                   new_layer(wide * side * side / 16, CLASSES, 1, 5)};
    float *picture = malloc(3 * side * side * sizeof *picture), scores[CLASSES];
    float *a = malloc(wide * side * side * sizeof *a), *b = malloc(wide * side * side * sizeof *b);
    for (int n = 0; n < pictures; n++) {
        FILL(picture, 3 * side * side, 100 + n);
        forward(net, picture, a, b, side, scores);
        int best = 0;
        for (int i = 1; i < CLASSES; i++)
            best = scores[i] > scores[best] ? i : best;
        printf("picture %d: class %d, scores %.4f %.4f\n", n, best, scores[best],
               scores[n % CLASSES]);
    }
}
