/* new_host against a count of the test's own. */
#include "check.h"

int main(void)
{
    int bright = 0;
    for (int y = 0; y < 13; y++)
        for (int x = 0; x < 67; x++)
            for (int channel = 0; channel < 3; channel++)
                bright += pattern(x, y, channel) > 100;

    start("push ! new_host above=100 ! pull", NULL);
    push_picture("odd", 67, 13);
    weir_item *result = pull();
    expect_field(result, "bright", bright);
    weir_item_free(result);
    finish();
    return passed();
}
