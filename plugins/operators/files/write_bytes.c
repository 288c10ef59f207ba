/* The sink of files that an operator has made itself. */
#include <string.h>

#include "writer.h"

static const weir_param params[] = {WRITER_PARAMS, {0}};

static const char *extension_for(const weir_stage *stage, const weir_item *item)
{
    (void)stage;
    return extension_of(weir_item_key(item));
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    writer *self = weir_stage_state(stage);
    self->extension_for = extension_for;
    return writer_prepare(stage, false, error);
}

static weir_status open_output(weir_stage *stage, weir_error *error)
{
    const char *output = weir_stage_request(stage)->output;
    if (output && strcmp(output, "-") == 0)
        return weir_fail(error, WEIR_INVALID, "[%s] writes several files, so -o must name a folder",
                         weir_stage_name(stage));
    return writer_open(stage, TO_FOLDER, error);
}

const weir_operator weir_write_bytes = {
    .size = sizeof(weir_operator),
    .name = "write_bytes",
    .help = "Write each item's bytes as they are, by default under its key",
    .params = WEIR_PARAMS(params),
    .ports = {.takes = {WEIR_BYTES}},
    .sink = {.commit = writer_commit,
             .draft = writer_draft,
             .approve = writer_approve,
             .discard = writer_discard,
             .screen = writer_screen,
             .recall = writer_recall},
    .state_size = sizeof(writer),
    .prepare = prepare,
    .open = open_output,
    .release = writer_release,
    .begin = writer_begin,
};
