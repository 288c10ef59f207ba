/* How each program begins, prints its result and ends. */
#include <malloc.h>
#include <stdlib.h>

#include "program.h"
#include "terminal.h"

/* Left to itself, glibc lets every thread keep the largest block that a codec ever freed. */
void tune_allocator(void)
{
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
#endif
}

weir_status print_json(const weir_value *value, weir_error *error)
{
    char *text = weir_to_json(value);
    if (!text)
        return weir_no_memory(error);
    puts(text);
    free(text);
    return WEIR_OK;
}

weir_status flush_output(weir_error *error)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return weir_fail(error, WEIR_FATAL, "cannot write to standard output: %m");
    return WEIR_OK;
}

int conclude(int result, weir_error *error)
{
    if (result == WEIR_OK)
        result = flush_output(error);
    if (result != WEIR_OK && *error->message)
        say(NULL, error->message);
    return result;
}
