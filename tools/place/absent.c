/* weir place, in a build that has no GLPK. */
#include <stdio.h>

#include <weir/types.h>

int main(void)
{
    fputs("weir place needs GLPK, and this Weir was built without it; install libglpk-dev, and "
          "build again\n",
          stderr);
    return WEIR_FATAL;
}
