/* The files in which a run is recorded. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <weir/codec.h>

#include "../common/files.h"
#include "records.h"

static bool is_picture(const weir_engine *engine, const char *name)
{
    const char *dot = strrchr(name, '.');
    struct stat status;
    if (dot && weir_format_named(engine, dot + 1))
        return true;
    FILE *file = stat(name, &status) == 0 && S_ISREG(status.st_mode) ? fopen(name, "re") : NULL;
    if (!file)
        return false;
    char start[64];
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    /* Text has no zero in it, and the start of almost any other file does. */
    return weir_format_of(engine, start, size) || memchr(start, 0, size);
}

static bool is_same_file(const struct stat *file, const char *name)
{
    struct stat other;
    return name && stat(name, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

static bool is_read(const arguments *arguments, const char *name)
{
    struct stat file;
    if (stat(name, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    bool found = is_same_file(&file, arguments->pipeline.name);
    for (size_t i = 0; i < arguments->word_count && !found; i++)
        found = is_same_file(&file, arguments->words[i]);
    return found;
}

weir_status records_prepare(const weir_engine *engine, const arguments *arguments,
                            weir_error *error)
{
    const struct {
        const char *option, *name;
    } records[] = {
        {"stats", arguments->stats},
        {"failures", arguments->failures},
        {"trace", arguments->run.trace},
        {"metrics", arguments->metrics},
    };
    for (size_t i = 0; i < sizeof records / sizeof *records; i++) {
        const char *name = records[i].name;
        if (!name)
            continue;
        if (is_picture(engine, name) || is_read(arguments, name))
            return weir_fail(error, WEIR_INVALID,
                             "--%s would write over %s; give it a file of its own",
                             records[i].option, name);
        weir_error ignored; /* opening the file will say if a folder was needed and is missing */
        make_parents(name, &ignored);
    }
    return WEIR_OK;
}

weir_status record_open(record_file *record, const char *name, weir_error *error)
{
    *record = (record_file){.name = name};
    if (!name)
        return WEIR_OK;
    record->begun = strcmp(name, "-") == 0;
    record->file = record->begun ? fdopen(dup(STDOUT_FILENO), "w") : fopen(name, "ae");
    return record->file ? WEIR_OK : weir_fail(error, WEIR_FATAL, "cannot write %s: %m", name);
}

static void begin(record_file *record)
{
    /* A pipe or a terminal cannot be emptied, and need not be. */
    if (!record->begun && ftruncate(fileno(record->file), 0) != 0 && errno != EINVAL)
        record->cause = errno;
    record->begun = true;
}

void record_write(record_file *record, weir_value *value)
{
    if (record->file) {
        begin(record);
        char *line = value ? weir_to_json(value) : NULL;
        if (!line)
            record->cause = ENOMEM;
        else if (fprintf(record->file, "%s\n", line) < 0 || fflush(record->file) != 0)
            record->cause = errno;
        free(line);
    }
    weir_value_free(value);
}

/* JSON holds only UTF-8, so any other name is given in hexadecimal as well. */
static bool set_name(weir_value *record, const char *member, const char *in_hex, const char *name)
{
    if (!weir_record_set(record, member, weir_text(name)))
        return false;
    if (strcmp(weir_as_text(weir_record_get(record, member)), name) == 0)
        return true;
    char *digits = calloc(strlen(name) + 1, 2);
    for (size_t i = 0; digits && name[i]; i++)
        snprintf(digits + 2 * i, 3, "%02x", (unsigned char)name[i]);
    bool set = digits && weir_record_set(record, in_hex, weir_text(digits));
    free(digits);
    return set;
}

void record_failure(record_file *record, const weir_marker *failure)
{
    weir_value *line = weir_record();
    if (!(set_name(line, "path", "path_hex", failure->path) &&
          weir_record_set(line, "stage", weir_text(failure->stage)) &&
          weir_record_set(line, "cause", weir_text(failure->cause)) &&
          set_name(line, "key", "key_hex", failure->key) &&
          weir_record_set(line, "index", weir_int((int64_t)failure->number)) &&
          (failure->reason != WEIR_REASON_CONFLICT ||
           weir_record_set(line, "conflict", weir_bool(true))))) {
        weir_value_free(line);
        line = NULL;
    }
    record_write(record, line);
}

weir_status record_close(record_file *record, bool ran, weir_error *error)
{
    if (!record->file)
        return WEIR_OK;
    if (ran)
        begin(record);
    if (fclose(record->file) != 0 && !record->cause)
        record->cause = errno;
    if (!record->cause)
        return WEIR_OK;
    return weir_fail(error, WEIR_FATAL, "cannot write %s: %s", record->name,
                     strerror(record->cause));
}
