/* Build logs that point at the files which a program was put together from. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "opencl.h"

/* NVIDIA's compiler ignores #line, and counts lines from the top of a file of this name. */
static const char whole_program[] = "<kernel>:";

/* Writes FILE:LINE for a line of the whole program, by the last #line above it. */
static void write_place(FILE *out, const char *source, long wanted)
{
    const char *file = whole_program;
    long line = wanted;
    for (long number = 1; number < wanted && *source; number++) {
        if (strncmp(source, "#line ", 6) == 0) {
            char *end;
            line = strtol(source + 6, &end, 10) + (wanted - number - 1);
            file = strncmp(end, " \"", 2) == 0 ? end + 2 : file;
        }
        source += strcspn(source, "\n");
        source += *source == '\n';
    }
    for (; file != whole_program && *file && *file != '"'; file++)
        fputc(*file == '\\' && file[1] ? *++file : *file, out);
    fprintf(out, "%s%ld", file == whole_program ? whole_program : ":", line);
}

static void write_log(FILE *out, const char *log, const char *source)
{
    for (const char *place; (place = strstr(log, whole_program));) {
        char *end;
        fwrite(log, 1, (size_t)(place - log), out);
        write_place(out, source, strtol(place + strlen(whole_program), &end, 10));
        log = end;
    }
    fputs(log, out);
}

/* Removes each stretch of the log from a `first` to the next `last`. */
static void cut_out(char *log, const char *first, const char *last)
{
    for (char *from, *to; (from = strstr(log, first)) && (to = strstr(from, last)); log = from)
        memmove(from, to + strlen(last), strlen(to + strlen(last)) + 1);
}

/* Only where a name begins with it, and so not from the user's open_cl_kernels. */
static void cut_prefix(char *log, const char *prefix)
{
    size_t length = strlen(prefix);
    for (char *at = log; (at = strstr(at, prefix)); at += *at != 0)
        if (at == log || !(isalnum((unsigned char)at[-1]) || strchr("_/", at[-1])))
            memmove(at, at + length, strlen(at + length) + 1);
}

/* PoCL's built-in functions are macros, which shows in its messages. */
static void tidy_pocl_log(char *log)
{
    cut_out(log, " <Spelling=", ">");
    cut_prefix(log, "_cl_");
    cut_out(log, "\nDevice ", " failed to build the program");
}

weir_status opencl_build_log(const weir_context *context, cl_program program, const char *source,
                             weir_error *error)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, context->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1);
    weir_fail(error, WEIR_INVALID, "CL_BUILD_PROGRAM_FAILURE, with no log");
    if (log)
        clGetProgramBuildInfo(program, context->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    if (log && context->is_pocl)
        tidy_pocl_log(log);
    for (size = log ? strlen(log) : 0; size && log[size - 1] == '\n';)
        log[--size] = '\0';
    FILE *message = size ? fmemopen(error->message, sizeof error->message, "w") : NULL;
    if (message) {
        write_log(message, log, source);
        fclose(message);
    }
    free(log);
    return WEIR_INVALID;
}
