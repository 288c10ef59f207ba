/* new_source gives the pictures that were asked for, in order, and no more. */
#include "check.h"

static int number;

static double reference(int x, int y, int channel)
{
    (void)y, (void)channel;
    return x + number;
}

int main(void)
{
    start("new_source count=3 side=20 ! pull", NULL);
    for (number = 0; number < 3; number++)
        expect_picture(20, 20, reference, 0);
    weir_item *extra;
    EXPECT(weir_run_pull(test.run, NULL, &extra, WEIR_FOREVER, &test.error) == WEIR_END,
           "there are more than three");
    finish();
    return passed();
}
