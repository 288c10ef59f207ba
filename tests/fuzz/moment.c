/* The times of events. */
#include <math.h>

#include "../../plugins/operators/records/moment.h"
#include "fuzz.h"

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    char *text = as_string(data, size);
    weir_value *value = weir_text(text);
    double seconds;
    bool read = moment_of(value, &seconds);
    EXPECT(!read || isfinite(seconds));
    weir_value_free(value);
    free(text);
    return read ? WEIR_OK : weir_fail(error, WEIR_FAILED, "this is no time");
}
