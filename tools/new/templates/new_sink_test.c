/* new_sink prints the right lines, in order. */
#include <string.h>
#include <unistd.h>

#include "check.h"

static int sum(int width, int height)
{
    int total = 0;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            total += pattern(x, y, 0) + pattern(x, y, 1) + pattern(x, y, 2);
    return total;
}

int main(void)
{
    FILE *printed = tmpfile();
    EXPECT(printed && dup2(fileno(printed), STDOUT_FILENO) >= 0, "cannot catch the output: %m");
    start("push ! new_sink", NULL);
    push_picture("wide", 67, 13);
    push_picture("tall", 5, 40);
    finish();

    char expected[64], found[64] = "";
    snprintf(expected, sizeof expected, "%d wide\n%d tall\n", sum(67, 13), sum(5, 40));
    EXPECT(pread(fileno(printed), found, sizeof found - 1, 0) >= 0, "cannot read the output: %m");
    EXPECT(strcmp(found, expected) == 0, "it printed\n%sand should have printed\n%s", found,
           expected);
    fclose(printed);
    return passed();
}
