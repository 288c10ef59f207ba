/* The source for text: an item for each line of some files, or of standard input. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <weir/operator.h>

#include "../common/lines.h"
#include "guard.h"
#include "load.h"

static const weir_param params[] = {
    {"path", WEIR_PATH, "A file or folder to read instead of the run's inputs", .incidental = true},
    {"format", WEIR_CHOICE, "Give the fields line and text, or those of a JSON object",
     .choices = "text,json"},
    {"max_size", WEIR_SIZE, "A longer line fails", .fallback = "1M", .min = 1, .max = 0x1p30},
    {0},
};

/* As in a WEIR_POSITION. */
typedef struct place {
    uint64_t file, offset, line;
} place;

typedef struct reader {
    inputs inputs;
    guard guard;
    place start;
} reader;

static bool is_read(const weir_engine *engine, finding finding, const char *path)
{
    (void)engine, (void)path;
    return finding != FOUND_OTHER && finding != FOUND_FOLDER;
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    (void)error;
    reader *self = weir_stage_state(stage);
    guard_init(&self->guard, weir_stage_engine(stage), is_read);
    return WEIR_OK;
}

/* A position means something only as long as the files are the same. */
static weir_status note_file(void *stage, finding finding, const char *path, label label)
{
    struct stat status;
    if (finding == FOUND_STANDARD || (finding == FOUND_NAMED && is_pipe(path))) {
        weir_stage_declare(stage, WEIR_LIVE);
    } else if (is_read(NULL, finding, path) && weir_stage_request(stage)->resume) {
        weir_stamp stamp = stat(path, &status) == 0 ? stamp_from(&status) : (weir_stamp){0};
        weir_stage_depends_on(stage, label.key, strlen(label.key));
        weir_stage_depends_on(stage, &stamp, sizeof stamp);
    }
    return WEIR_OK;
}

static weir_status open_inputs(weir_stage *stage, weir_error *error)
{
    reader *self = weir_stage_state(stage);
    weir_status status = inputs_open(&self->inputs, stage, error);
    return status == WEIR_OK ? inputs_walk(&self->inputs, note_file, stage, error) : status;
}

static weir_status restore(weir_stage *stage, const weir_value *state, weir_error *error)
{
    (void)error;
    reader *self = weir_stage_state(stage);
    char *at = (char *)weir_as_text(state);
    uint64_t *parts[] = {&self->start.file, &self->start.offset, &self->start.line};
    for (size_t i = 0; at && i < 3; i++)
        *parts[i] = strtoull(at, &at, 10);
    return WEIR_OK;
}

static void release(weir_stage *stage)
{
    reader *self = weir_stage_state(stage);
    inputs_close(&self->inputs);
    guard_free(&self->guard);
}

typedef struct search {
    const weir_stage *stage;
    weir_emitter *out;
    uint64_t files; /* so far */
    weir_error *error;
} search;

static weir_status read_lines(const search *search, inlet *in, const char *path, const char *key)
{
    const weir_stage *stage = search->stage;
    const weir_request *request = weir_stage_request(stage);
    const place *start = &((const reader *)weir_stage_state(stage))->start;
    char bookmark[32];
    snprintf(bookmark, sizeof bookmark, "%" PRIu64, search->files);
    line_reader lines = {stage,
                         key,
                         path,
                         weir_key_int(stage, "format") == 1,
                         (size_t)weir_key_int(stage, "max_size"),
                         .bookmark = request->resume && !request->live ? bookmark : NULL};
    if (search->files == start->file) {
        lseek(in->descriptor, (off_t)start->offset, SEEK_SET);
        in->taken = start->offset;
        lines.number = start->line;
    }
    weir_status status = WEIR_OK;
    while (status == WEIR_OK && !in->ended)
        if ((status = inlet_need(in, stage, in->size + 1, search->error)) == WEIR_OK)
            status = lines_emit(&lines, in, search->out, search->error);
    inlet_free(in);
    return status;
}

static weir_status visit(void *user, finding finding, const char *path, label label)
{
    search *search = user;
    const reader *self = weir_stage_state(search->stage);
    if (finding == FOUND_OTHER)
        weir_stage_tally(search->stage, WEIR_TALLY_PASSED_OVER);
    if (!is_read(NULL, finding, path) || ++search->files < self->start.file)
        return WEIR_OK;
    if (finding == FOUND_STANDARD)
        return read_lines(search, &(inlet){STDIN_FILENO, .name = "standard input"}, "stdin",
                          "stdin");
    int file = open_stream(path, search->error);
    if (file >= 0) {
        weir_status result = read_lines(search, &(inlet){file, .name = path}, path, label.key);
        close(file);
        return result;
    }
    weir_item *item = weir_item_new(weir_stage_engine(search->stage), label.key);
    if (item && !weir_item_set_path(item, path)) {
        weir_item_free(item);
        item = NULL;
    }
    return weir_emit_failure(search->out, item, search->error);
}

static weir_status produce(weir_stage *stage, weir_emitter *out, weir_error *error)
{
    const reader *self = weir_stage_state(stage);
    search search = {stage, out, 0, error};
    weir_status status = inputs_walk(&self->inputs, visit, &search, error);
    return status == WEIR_OK && !search.files ? no_input(&self->inputs, "holds no file", error)
                                              : status;
}

static bool owns(weir_stage *stage, const char *path)
{
    reader *self = weir_stage_state(stage);
    return guard_covers(&self->guard, &self->inputs, path);
}

const weir_operator weir_lines = {
    .size = sizeof(weir_operator),
    .name = "lines",
    .help = "Read text, or JSON Lines, as an item for each line\n"
            "It takes files, pipes, every file of a folder, or standard input, in UTF-8. A line "
            "that is "
            "too long, or no JSON object where one is expected, fails alone.",
    .params = WEIR_PARAMS(params),
    .ports = {.gives = WEIR_NOTHING},
    .source = {.produce = produce, .owns = owns},
    .state_size = sizeof(reader),
    .prepare = prepare,
    .open = open_inputs,
    .release = release,
    .restore = restore,
};
