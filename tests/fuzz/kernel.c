/* A user's OpenCL C: its checks, and its translation into CUDA. Those get the code even if it is
 * refused, since a plugin's kernels are not checked. */
#include "../../plugins/devices/cuda/dialect/translate.h"
#include "../../plugins/operators/custom/check.h"
#include "fuzz.h"

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    char *code = as_string(data, size), *translated = translate(code);
    EXPECT(translated);
    fault found = find_fault(code);
    found = found.at ? found : find_recursion(code);
    EXPECT(!found.at || (found.at >= code && found.at <= code + strlen(code)));
    free(translated);
    free(code);
    return found.at ? weir_fail(error, WEIR_INVALID, "%s", found.what) : WEIR_OK;
}
