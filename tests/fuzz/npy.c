/* NumPy's files. */
#include "../../plugins/operators/tables/npy.h"
#include "fuzz.h"

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    weir_item *array = new_item();
    weir_status status = npy_read((span){data, data + size}, array, error);
    EXPECT(weir_shape_size(weir_item_shape(array)) <= 4 * size);
    weir_item_free(array);
    return status;
}
