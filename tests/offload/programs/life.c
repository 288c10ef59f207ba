/* Conway's game on a torus, with a grid that is a struct. */
#include "sample.h"

typedef struct {
    int width, height;
    unsigned char *cells;
} grid;

static int alive(const grid *g, int x, int y)
{
    return g->cells[(y + g->height) % g->height * g->width + (x + g->width) % g->width];
}

static void generation(const grid *from, unsigned char *to)
{
    for (int y = 0; y < from->height; y++) /* moved */
        for (int x = 0; x < from->width; x++) {
            int count = 0;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++)
                    if (dx || dy)
                        count += alive(from, x + dx, y + dy);
            to[y * from->width + x] = count == 3 || (count == 2 && alive(from, x, y));
        }
}

int main(int argc, char **argv)
{
    int n = ARGUMENT(1, 40), steps = ARGUMENT(2, 6), cells = n * (n + 7);
    grid a = {n + 7, n, malloc(cells)}, b = {n + 7, n, malloc(cells)};
    unsigned seed = 1;
    for (int i = 0; i < cells; i++)
        a.cells[i] = NEXT(seed) < 0.3;
    for (int t = 0; t < steps; t++) {
        generation(&a, b.cells);
        generation(&b, a.cells);
    }
    DIGEST("cells", a.cells, cells);
}
