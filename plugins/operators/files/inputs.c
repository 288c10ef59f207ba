/* The names that the user gave: opening up @lists, and finding their common folder. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <weir/value.h>

#include "../common/order_mark.h"
#include "inputs.h"
#include "retry.h"

static bool is_list(const char *name)
{
    return name[0] == '@' && name[1];
}

static void make_absolute(const inputs *inputs, const char *name, path *absolute)
{
    path_clear(absolute);
    path_add(absolute, "/", 1);
    if (*name != '/')
        path_resolve(absolute, inputs->working_folder.text);
    path_resolve(absolute, name);
}

static void note_name(inputs *inputs, const char *name, bool keyed)
{
    struct stat status;
    bool standard = strcmp(name, "-") == 0, exists = !standard && stat(name, &status) == 0;
    inputs->any_exists |= standard || exists;
    if (standard || keyed)
        return;
    path folder;
    make_absolute(inputs, name, &folder);
    if (!exists || !S_ISDIR(status.st_mode))
        path_to_parent(&folder);
    if (!inputs->root.length)
        inputs->root = folder;
    while (!is_within(folder.text, inputs->root.text))
        path_to_parent(&inputs->root);
}

/* --failures writes a name that is not UTF-8 in hexadecimal as well. */
static void recorded_name(const weir_value *record, const char *member, const char *in_hex,
                          path *name)
{
    const char *digits = weir_as_text(weir_record_get(record, in_hex));
    const char *text = weir_as_text(weir_record_get(record, member));
    for (; digits && digits[0] && digits[1]; digits += 2) {
        char byte = (char)strtol((char[]){digits[0], digits[1], 0}, NULL, 16);
        path_add(name, &byte, byte != 0);
    }
    if (!digits && text)
        path_add(name, text, strlen(text));
}

/* A line is a path, or a record of --failures, whose key puts the output where it was to go. */
static void spool_line(inputs *inputs, const char *line)
{
    path name = {0}, key = {0};
    weir_value *record = *line == '{' ? weir_from_json(line, strlen(line)) : NULL;
    recorded_name(record, "path", "path_hex", &name);
    recorded_name(record, "key", "key_hex", &key);
    char retry[32] = "";
    if (weir_record_get(record, "index"))
        snprintf(retry, sizeof retry, "%lld%s",
                 (long long)weir_as_int(weir_record_get(record, "index")),
                 weir_as_bool(weir_record_get(record, "conflict")) ? RETRY_CONFLICT : "");
    weir_value_free(record);
    if (name.length)
        line = name.text;
    const char *prefix = strcmp(line, "-") == 0 ? "./" : "";
    note_name(inputs, *prefix ? "./-" : line, key.length);
    fprintf(inputs->spool, "%s%s%c%s%c%s%c", prefix, line, 0, key.text, 0, retry, 0);
}

static weir_status spool_list(inputs *inputs, const char *name, weir_error *error)
{
    if (!inputs->spool && !(inputs->spool = tmpfile()))
        return weir_fail(error, WEIR_FATAL, "cannot make a temporary file for a list: %m");
    FILE *list = strcmp(name, "-") == 0 ? fdopen(dup(STDIN_FILENO), "r") : fopen(name, "re");
    if (!list)
        return weir_fail(error, WEIR_INVALID, "cannot read the list %s: %m", name);
    char *line = NULL;
    size_t capacity = 0;
    bool is_text = true;
    for (ssize_t length; is_text && (length = getline(&line, &capacity, list)) > 0;) {
        is_text = strlen(line) == (size_t)length;
        while (length && (line[length - 1] == '\n' || line[length - 1] == '\r'))
            line[--length] = '\0';
        const char *start = line + order_mark_size(line, (size_t)length);
        if (is_text && *start)
            spool_line(inputs, start);
    }
    weir_status status = WEIR_OK;
    if (ferror(list))
        status = weir_fail(error, WEIR_INVALID, "cannot read the list %s: %m", name);
    else if (!is_text)
        status = weir_fail(error, WEIR_INVALID, "the list %s is not text; save it as UTF-8", name);
    else if (fputc(0, inputs->spool) == EOF || fflush(inputs->spool) != 0 || ferror(inputs->spool))
        status = weir_fail(error, WEIR_FATAL, "cannot copy the list %s: %m", name);
    free(line);
    fclose(list);
    return status;
}

static weir_status note_names(inputs *inputs, weir_error *error)
{
    if (!getcwd(inputs->working_folder.text, sizeof inputs->working_folder.text))
        return weir_fail(error, WEIR_FATAL, "cannot find the current folder: %m");
    for (size_t i = 0; i < inputs->count; i++) {
        const char *name = inputs->names[i];
        weir_status status = is_list(name) ? spool_list(inputs, name + 1, error) : WEIR_OK;
        if (status != WEIR_OK)
            return status;
        if (!is_list(name))
            note_name(inputs, name, false);
    }
    return WEIR_OK;
}

weir_status no_input(const inputs *inputs, const char *why, weir_error *error)
{
    return weir_fail(error, WEIR_INVALID, "no input found: %s%s %s", inputs->names[0],
                     inputs->count > 1 ? " (like the others)" : "", why);
}

/* The run's inputs take the place of `path` where no other stage would read them. */
weir_status inputs_open(inputs *inputs, const weir_stage *stage, weir_error *error)
{
    const weir_request *request = weir_stage_request(stage);
    inputs->own_name = weir_key_text(stage, "path");
    bool own = inputs->own_name && (!request->input_count || request->source_count > 1);
    inputs->names = own ? &inputs->own_name : request->inputs;
    inputs->count = own ? 1 : request->input_count;
    inputs->avoided[0] = request->output;
    if (!inputs->count)
        return weir_fail(error, WEIR_INVALID, "no input: name a file or a folder for [%s] to read",
                         weir_stage_name(stage));
    weir_status status = note_names(inputs, error);
    if (status != WEIR_OK || inputs->any_exists)
        return status;
    return no_input(
        inputs, *inputs->names[0] == '@' ? "names nothing that exists" : "does not exist", error);
}

void inputs_close(inputs *inputs)
{
    if (inputs->spool)
        fclose(inputs->spool);
}

/* Each walk reads the spool from a position of its own. */
typedef struct spool_reader {
    int file;
    off_t position;
} spool_reader;

static ssize_t read_spool(void *cookie, char *to, size_t size)
{
    spool_reader *reader = cookie;
    ssize_t count = pread(reader->file, to, size, reader->position);
    reader->position += count > 0 ? count : 0;
    return count;
}

static weir_status visit_name(const inputs *inputs, const char *name, label label,
                              name_visitor visit, void *user)
{
    path absolute;
    make_absolute(inputs, name, &absolute);
    if (!*label.key && inputs->root.length && is_within(absolute.text, inputs->root.text))
        label.key = absolute.text + inputs->root.length;
    label.key += *label.key == '/';
    return visit(user, name, label);
}

/* An empty path ends a list. */
static weir_status visit_list(const inputs *inputs, FILE *spool, name_visitor visit, void *user,
                              weir_error *error)
{
    char *parts[3] = {0};
    size_t capacities[3] = {0};
    weir_status status = WEIR_OK;
    while (status == WEIR_OK) {
        ssize_t length = getdelim(&parts[0], &capacities[0], 0, spool);
        if (length == 1)
            break;
        for (size_t i = 1; i < 3 && length > 0; i++)
            length = getdelim(&parts[i], &capacities[i], 0, spool);
        status = length > 0 ? visit_name(inputs, parts[0], (label){parts[1], parts[2]}, visit, user)
                            : weir_fail(error, WEIR_FATAL, "cannot read back a list of inputs: %m");
    }
    for (size_t i = 0; i < 3; i++)
        free(parts[i]);
    return status;
}

weir_status inputs_each(const inputs *inputs, name_visitor visit, void *user, weir_error *error)
{
    spool_reader reader = {inputs->spool ? fileno(inputs->spool) : -1, 0};
    FILE *spool = fopencookie(&reader, "r", (cookie_io_functions_t){.read = read_spool});
    weir_status status = spool ? WEIR_OK : weir_no_memory(error);
    for (size_t i = 0; i < inputs->count && status == WEIR_OK; i++)
        status = is_list(inputs->names[i])
                     ? visit_list(inputs, spool, visit, user, error)
                     : visit_name(inputs, inputs->names[i], (label){"", ""}, visit, user);
    if (spool)
        fclose(spool);
    return status;
}
