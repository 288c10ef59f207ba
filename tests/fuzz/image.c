/* A file of whichever codec is linked in. */
#include "fuzz.h"

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    return decode_image(data, size, error);
}
