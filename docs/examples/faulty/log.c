/* Noting each source as LOG/NUMBER.cl, and each launch as a line "NUMBER KERNEL" of LOG/launches.
 */
#include <stdio.h>

#include "faulty.h"

static FILE *open_log(const settings *settings, const char *name, const char *mode)
{
    char path[sizeof settings->log + 32];
    snprintf(path, sizeof path, "%s/%s", settings->log, name);
    return *settings->log ? fopen(path, mode) : NULL;
}

unsigned faulty_log_source(const weir_context *context, const char *source)
{
    static atomic_uint count;
    unsigned number = ++count;
    char name[16];
    snprintf(name, sizeof name, "%u.cl", number);
    FILE *file = open_log(context->settings, name, "we");
    if (file) {
        fputs(source, file);
        fclose(file);
    }
    return number;
}

void faulty_log_launch(const weir_program *program, const char *kernel)
{
    FILE *file = open_log(program->context->settings, "launches", "ae");
    if (file) {
        fprintf(file, "%u %s\n", program->number, kernel);
        fclose(file);
    }
}
