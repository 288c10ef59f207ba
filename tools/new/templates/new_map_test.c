/* new_map against a reference in plain C. */
#include <sys/param.h>

#include "check.h"

enum {
    WIDTH = 67,
    HEIGHT = 13,
    RADIUS = 2,
};

static double reference(int x, int y, int channel)
{
    int lightest = 0;
    for (int row = MAX(y - RADIUS, 0); row <= MIN(y + RADIUS, HEIGHT - 1); row++)
        for (int column = MAX(x - RADIUS, 0); column <= MIN(x + RADIUS, WIDTH - 1); column++)
            lightest = MAX(lightest, pattern(column, row, channel));
    return lightest;
}

int main(int argc, char **argv)
{
    start("push ! new_map radius=2 ! pull", argc > 1 ? argv[1] : NULL);
    push_picture("odd", WIDTH, HEIGHT);
    expect_picture(WIDTH, HEIGHT, reference, 0);
    finish();
    return passed();
}
