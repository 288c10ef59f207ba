/* The operator that new_device implements, against a reference. weir selftest checks the rest. */
#include <string.h>

#include "check.h"

static double reference(int x, int y, int channel)
{
    return 255 - pattern(x, y, channel);
}

int main(void)
{
    start("push ! negative ! pull", "new_device");
    push_picture("odd", 67, 13);
    push_picture("dot", 1, 1);
    expect_picture(67, 13, reference, 0);
    expect_picture(1, 1, reference, 0);

    /* Another device would have given the same pictures. */
    weir_value *stats = weir_run_stats(test.run);
    const char *device = weir_as_text(weir_value_at(stats, "stages[1].device"));
    EXPECT(device && strcmp(device, "new_device") == 0, "the stage ran elsewhere");
    weir_value_free(stats);
    finish();
    return passed();
}
