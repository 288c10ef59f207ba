/* new_pointwise against a reference in plain C. */
#include "check.h"

static double reference(int x, int y, int channel)
{
    return 0.25 * pattern(x, y, channel);
}

int main(int argc, char **argv)
{
    start("push ! new_pointwise factor=0.25 ! pull", argc > 1 ? argv[1] : NULL);
    push_picture("odd", 67, 13);
    push_picture("dot", 1, 1);
    expect_picture(67, 13, reference, 0.5);
    expect_picture(1, 1, reference, 0.5);
    finish();
    return passed();
}
