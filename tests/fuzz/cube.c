/* Colour tables. A kernel finds its entries by the axes, so those must be finite. */
#include <math.h>

#include "../../plugins/operators/color/cube.h"
#include "fuzz.h"

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    size_t count;
    cube *table = cube_parse("input", data, size, &count, error);
    if (!table)
        return error->status;
    for (size_t i = 0; i < count; i++)
        EXPECT(isfinite(((const float *)table)[i]));
    free(table);
    return WEIR_OK;
}
