/* The data models of weir schema, and the code that it writes for them. */
#include "../../tools/schema/model.h"
#include "fuzz.h"

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    model model;
    weir_status status = model_read(&model, as_path(data, size), error);
    if (status == WEIR_OK) {
        FILE *nowhere = fopen("/dev/null", "we");
        EXPECT(nowhere);
        write_header(nowhere, &model);
        for (size_t i = 0; i < model.kernel_count; i++)
            write_accessors(nowhere, &model, &model.kernels[i]);
        fclose(nowhere);
    }
    model_free(&model);
    return status;
}
