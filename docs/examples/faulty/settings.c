/* Reading FAULTY_DEVICES: entries between semicolons, each of KEY=VALUE words. */
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "faulty.h"

static const struct {
    const char *key;
    size_t offset;
} numbers[] = {
    {"wraps", offsetof(settings, wraps)},
    {"units", offsetof(settings, units)},
    {"lost_after", offsetof(settings, lost_after)},
    {"failing_finish", offsetof(settings, failing_finish)},
    {"corrupt_after", offsetof(settings, corrupt_after)},
    {"largest_allocation", offsetof(settings, largest_allocation)},
    {"total_allocation", offsetof(settings, total_allocation)},
    {"open_delay", offsetof(settings, open_delay)},
    {"launch_delay", offsetof(settings, launch_delay)},
    {"megabyte_delay", offsetof(settings, megabyte_delay)},
    {"slow_after", offsetof(settings, slow_after)},
    {"slow_from", offsetof(settings, slow_from)},
};

/* The program that loaded this plugin may have a locale with a decimal comma. */
static bool read_number(const char *text, double *number)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return false;
    char *end;
    *number = strtod_l(text, &end, plain);
    freelocale(plain);
    return !*end && *number >= 0;
}

static bool set(settings *entry, const char *key, const char *value)
{
    if (strcmp(key, "name") == 0)
        return snprintf(entry->name, sizeof entry->name, "%s", value) < (int)sizeof entry->name;
    if (strcmp(key, "log") == 0)
        return snprintf(entry->log, sizeof entry->log, "%s", value) < (int)sizeof entry->log;
    if (strcmp(key, "type") == 0) {
        entry->type = strcmp(value, "cpu") == 0   ? WEIR_CPU
                      : strcmp(value, "gpu") == 0 ? WEIR_GPU
                                                  : WEIR_ACCELERATOR;
        return entry->type != WEIR_ACCELERATOR || strcmp(value, "accelerator") == 0;
    }
    if (strcmp(key, "compiler") == 0) {
        entry->compiles = strcmp(value, "yes") == 0;
        return entry->compiles || strcmp(value, "no") == 0;
    }
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (strcmp(key, numbers[i].key) == 0)
            return read_number(value, (double *)((char *)entry + numbers[i].offset));
    return false;
}

weir_status faulty_read_settings(const char **text, settings *entry, weir_error *error)
{
    *entry = (settings){
        .name = "faulty",
        .type = WEIR_CPU,
        .compiles = true,
        .lost_after = INFINITY,
        .corrupt_after = INFINITY,
        .largest_allocation = INFINITY,
        .total_allocation = INFINITY,
    };
    while (*(*text += strspn(*text, " ")) && **text != ';') {
        char key[32], value[128];
        int length = 0;
        if (sscanf(*text, "%31[a-z_]=%127[^ ;]%n", key, value, &length) != 2 ||
            !set(entry, key, value))
            return weir_fail(error, WEIR_FATAL, "FAULTY_DEVICES cannot have \"%.*s\"",
                             (int)strcspn(*text, " ;"), *text);
        *text += length;
    }
    *text += strspn(*text, "; ");
    return WEIR_OK;
}
