/* weir offload, in a build that has no libclang. */
#include <stdio.h>

#include <weir/types.h>

int main(void)
{
    fputs("weir offload needs libclang, and this Weir was built without it; run "
          "tools/install-deps offload, and build again\n",
          stderr);
    return WEIR_FATAL;
}
