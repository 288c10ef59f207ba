/* Heat in a cube, with a function for a step. */
#include "sample.h"

static void step(int n, float (*to)[n][n], float (*from)[n][n])
{
    for (int z = 1; z < n - 1; z++) /* moved */
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++) {
                float around = from[z - 1][y][x] + from[z + 1][y][x] + from[z][y - 1][x] +
                               from[z][y + 1][x] + from[z][y][x - 1] + from[z][y][x + 1];
                to[z][y][x] = from[z][y][x] + 0.125f * (around - 6 * from[z][y][x]);
            }
}

int main(int argc, char **argv)
{
    int n = ARGUMENT(1, 14), steps = ARGUMENT(2, 10);
    float(*a)[n][n] = malloc(n * sizeof *a), (*b)[n][n] = calloc(n, sizeof *b);
    FILL((float *)a, n * n * n, 1);
    for (int t = 0; t < steps; t++) {
        step(n, b, a);
        step(n, a, b);
    }
    DIGEST("a", (float *)a, n * n * n);
}
