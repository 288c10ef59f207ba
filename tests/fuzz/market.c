/* Matrix Market files. Their readers index by the entries, so those must lie inside. */
#include <math.h>

#include "../../plugins/operators/common/market.h"
#include "fuzz.h"

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    market matrix;
    weir_status status = market_read((span){data, data + size}, &matrix, error);
    for (size_t i = 0; status == WEIR_OK && i < matrix.count; i++) {
        market_entry entry = matrix.entries[i];
        EXPECT(entry.row < matrix.rows && entry.column < matrix.columns && isfinite(entry.value));
    }
    free(matrix.entries);
    return status;
}
