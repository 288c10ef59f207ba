/* Escape times, and how many points never escape. */
#include "sample.h"

int main(int argc, char **argv)
{
    int n = ARGUMENT(1, 48), limit = ARGUMENT(2, 30), inside = 0;
    int *times = malloc(sizeof *times * n * n);
    for (int y = 0; y < n; y++) /* moved: reduction */
        for (int x = 0; x < n; x++) {
            double cr = 3.0 * x / n - 2.001, ci = 3.0 * y / n - 1.501, zr = 0, zi = 0;
            int turn;
            for (turn = 0; turn < limit; turn++) {
                double next = zr * zr - zi * zi + cr;
                zi = 2 * zr * zi + ci;
                zr = next;
                if (zr * zr + zi * zi > 4)
                    break;
            }
            times[y * n + x] = turn;
            if (turn == limit)
                inside++;
        }
    printf("%d inside\n", inside);
    DIGEST("times", times, n * n);
}
