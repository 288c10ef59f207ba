/* Memory and values for a program that may simply end when there is no memory left. */
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "support.h"
#include "terminal.h"

static bool quiet;

static _Noreturn void out_of_memory(void)
{
    say(NULL, "out of memory");
    _exit(WEIR_FATAL); /* a run's threads may be at work */
}

void *certain(void *allocated)
{
    if (!allocated)
        out_of_memory();
    return allocated;
}

void *allocate(size_t count, size_t size)
{
    return certain(calloc(count ? count : 1, size));
}

char *text_from(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    return text;
}

char *new_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_from(format, arguments);
    va_end(arguments);
    return text;
}

void append_text(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *start = *text, *end = text_from(format, arguments);
    va_end(arguments);
    *text = new_text("%s%s", start ? start : "", end);
    free(start);
    free(end);
}

void put(weir_value *record, const char *name, weir_value *value)
{
    if (!weir_record_set(record, name, value))
        out_of_memory();
}

void add(weir_value *list, weir_value *value)
{
    if (!weir_list_add(list, value))
        out_of_memory();
}

bool is_word(const char *text, const char *word)
{
    return text && strcasecmp(text, word) == 0;
}

void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_from(format, arguments);
    va_end(arguments);
    if (!quiet)
        say("weir", text);
    free(text);
}

void keep_quiet(void)
{
    quiet = true;
}
