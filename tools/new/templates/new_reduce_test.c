/* new_reduce gives its totals once the stream has ended. */
#include "check.h"

int main(void)
{
    start("push ! new_reduce ! pull", NULL);
    push_picture("wide", 67, 13);
    push_picture("tall", 5, 40);
    weir_run_end_input(test.run);
    weir_item *totals = pull();
    expect_field(totals, "images", 2);
    expect_field(totals, "pixels", 67 * 13 + 5 * 40);
    weir_item_free(totals);
    finish();
    return passed();
}
