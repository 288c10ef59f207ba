/* NVRTC's build logs, in the form that other compilers' have. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvrtc.h"

/* The bracket in FILE(LINE): or NULL. */
static const char *find_line_number(const char *line)
{
    for (const char *at = line; (at = strchr(at, '(')); at++) {
        size_t digits = strspn(at + 1, "0123456789");
        if (digits && strncmp(at + 1 + digits, "): ", 3) == 0)
            return at;
    }
    return NULL;
}

/* Leaves out warnings, and the quoted lines, which are not quite what the user wrote. */
static void write_errors(FILE *out, char *log)
{
    const char *separator = "";
    bool in_error = false;
    for (char *line; (line = strsep(&log, "\n"));) {
        const char *bracket = *line == ' ' ? NULL : find_line_number(line);
        if (bracket) {
            char *end;
            long number = strtol(bracket + 1, &end, 10);
            if ((in_error = strncmp(end, "): warning", 10) != 0 && strncmp(end, "): note", 7) != 0))
                fprintf(out, "%s%.*s:%ld%s", separator, (int)(bracket - line), line, number,
                        end + 1);
        } else if (strncmp(line, "ptxas", 5) == 0 ||
                   (in_error &&
                    (strstr(line, " instantiation of ") || strstr(line, "  argument types ") ||
                     strstr(line, "  operand types ")))) {
            fprintf(out, "%s%s", separator, line);
        }
        separator = ftell(out) ? "\n" : "";
    }
}

weir_status nvrtc_build_log(const libnvrtc *library, nvrtc_program program, weir_error *error)
{
    size_t size = 0;
    library->nvrtcGetProgramLogSize(program, &size);
    char *log = calloc(1, size + 1);
    if (!log)
        return weir_no_memory(error);
    library->nvrtcGetProgramLog(program, log);
    weir_fail(error, WEIR_INVALID, "NVRTC does not compile it: %s", log);
    char errors[sizeof error->message] = "";
    FILE *out = fmemopen(errors, sizeof errors - 1, "w");
    if (out) {
        write_errors(out, log);
        fclose(out);
    }
    free(log);
    return *errors ? weir_fail(error, WEIR_INVALID, "%s", errors) : WEIR_INVALID;
}
