/* A sink of files: naming them, and putting them in a folder, one file, or a stream. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "naming.h"
#include "outputs.h"
#include "twins.h"
#include "writer.h"

/* A field may be there just to tell two branches apart. An extension is filled in as far as it is
 * the same for every key. */
static weir_status check_for_twin(weir_stage *stage, weir_error *error)
{
    const writer *self = weir_stage_state(stage);
    if (template_needs_item(self->template))
        return WEIR_OK;
    weir_item *any = weir_item_new(weir_stage_engine(stage), "{stem}.{ext}");
    if (!any)
        return weir_no_memory(error);
    const char *extension = extension_of(self->template);
    path name = {0};
    path_add(&name, self->template, (size_t)(extension - self->template));
    if (strcmp(extension, "{ext}") == 0)
        extension = self->extension_for(stage, any);
    path_add(&name, extension, strlen(extension));
    weir_item_free(any);
    const char *inner = strstr(self->template, "{ext}"); /* which may differ between the two */
    bool is_known = !name.too_long && (!inner || inner == extension_of(self->template));
    return is_known ? twins_check(stage, name.text, false, error) : WEIR_OK;
}

weir_status writer_prepare(weir_stage *stage, bool name_has_format, weir_error *error)
{
    static const char *const keys[] = {"dir", "name"};
    for (size_t i = 0; i < 2; i++) {
        const char *text = weir_key_text(stage, keys[i]);
        if (text && template_fault(text))
            return weir_key_error(stage, keys[i], error, "has a %s that %s", keys[i],
                                  template_fault(text));
    }
    writer *self = weir_stage_state(stage);
    const char *dir = weir_key_text(stage, "dir"), *name = weir_key_text(stage, "name");
    if (!name || !*name)
        name = strstr(dir, "{folder}") ? "{stem}.{ext}" : "{folder}/{stem}.{ext}";
    bool has_extension = name_has_format || strstr(name, "{ext}");
    if (asprintf(&self->template, "%s/%s%s", dir, name, has_extension ? "" : ".{ext}") < 0) {
        self->template = NULL;
        return weir_no_memory(error);
    }
    return check_for_twin(stage, error);
}

const char *writer_file_extension(const weir_stage *stage)
{
    const weir_request *request = weir_stage_request(stage);
    bool may_be_file = request->output && !is_folder(request->output) && request->sink_count == 1 &&
                       request->input_count == 1 && *request->inputs[0] != '@' &&
                       !is_folder(request->inputs[0]);
    return may_be_file ? extension_of(request->output) : "";
}

weir_status writer_open(weir_stage *stage, writer_target target, weir_error *error)
{
    writer *self = weir_stage_state(stage);
    const weir_request *request = weir_stage_request(stage);
    if (!request->output || !*request->output)
        return weir_fail(error, WEIR_INVALID, "[%s] needs a place to write; name one with -o",
                         weir_stage_name(stage));
    if (strcmp(request->output, "-") == 0) {
        self->target = TO_STREAM;
        self->outlet = (outlet){.descriptor = STDOUT_FILENO, .name = "standard output"};
        if (request->sink_count > 1)
            return weir_fail(error, WEIR_INVALID, "several sinks cannot share standard output");
        return WEIR_OK;
    }
    if (!publisher_open(&self->publisher, stage))
        return weir_no_memory(error);
    self->target = target;
    self->outlet = (outlet){.descriptor = -1, .name = request->output};
    if (target != TO_FOLDER)
        weir_stage_declare(stage, WEIR_OUT_IS_FILE);
    if (is_folder(request->output) && weir_stage_is_input(stage, request->output))
        return weir_fail(
            error, WEIR_INVALID,
            "writing to %s would overwrite the inputs in it; choose another folder with -o",
            request->output);
    return WEIR_OK;
}

weir_status writer_begin(weir_stage *stage, weir_error *error)
{
    (void)error;
    const writer *self = weir_stage_state(stage);
    const char *output = weir_stage_request(stage)->output;
    if (self->target != TO_STREAM)
        drafts_sweep(stage, self->target == TO_FILE ? folder_of(output).text : output,
                     self->target == TO_FOLDER);
    return WEIR_OK;
}

void writer_release(weir_stage *stage)
{
    writer *self = weir_stage_state(stage);
    if (self->video) {
        close(self->outlet.descriptor);
        draft_discard(self->video);
    }
    outlet_free(&self->outlet);
    weir_item_free(self->first_frame);
    free(self->template);
}

static weir_status name_output(const weir_stage *stage, const weir_item *item, path *name,
                               weir_error *error)
{
    const writer *self = weir_stage_state(stage);
    path_join(name, weir_stage_request(stage)->output);
    if (self->target != TO_FOLDER)
        return WEIR_OK;
    return template_expand(self->template, item, self->extension_for(stage, item), name, error);
}

weir_status writer_screen(weir_stage *stage, const weir_item *item, weir_error *error)
{
    writer *self = weir_stage_state(stage);
    const weir_request *request = weir_stage_request(stage);
    bool first = !self->began;
    self->began = true;
    if (first && self->target == TO_FOLDER && !request->dry_run &&
        make_output_folder(request->output, error) != WEIR_OK)
        return WEIR_FATAL;
    if (first && self->target == TO_STREAM && self->publisher.claims) {
        weir_status status = foresee(&self->publisher, request->output, item, error);
        self->unwanted = status == WEIR_DROPPED;
        return status == WEIR_FAILED ? error->status = WEIR_INVALID : status;
    }
    if (self->unwanted)
        return WEIR_DROPPED;
    if (self->target == TO_STREAM || template_needs_item(self->template)) {
        if (request->dry_run)
            weir_stage_announce(stage, item,
                                self->target == TO_STREAM
                                    ? request->output
                                    : self->template + (*self->template == '/'));
        return WEIR_OK;
    }
    path name = {0};
    weir_status status = name_output(stage, item, &name, error);
    if (status == WEIR_OK)
        status = foresee(&self->publisher, name.text, item, error);
    /* Until something has run, an output that is an input can still be called wrong usage. */
    return status == WEIR_INVALID && !first ? WEIR_FAILED : status;
}

/* In a watch, outputs are there to be taken away. */
bool writer_recall(weir_stage *stage, const weir_item *item, const char *notes, size_t size)
{
    const writer *self = weir_stage_state(stage);
    bool by_index = strstr(self->template, "{index") && weir_stage_recalls(stage);
    return weir_stage_request(stage)->watch ||
           outputs_recall(&self->publisher, item, by_index, notes, size);
}

weir_status writer_draft_after(weir_stage *stage, const void *header, size_t header_size,
                               const weir_item *item, void **result, weir_error *error)
{
    path name = {0};
    draft *draft = NULL;
    struct iovec parts[] = {{(void *)header, header_size},
                            {(void *)weir_item_data(item), weir_shape_size(weir_item_shape(item))}};
    weir_status status = name_output(stage, item, &name, error);
    if (status == WEIR_OK)
        status = draft_write(stage, name.text, parts, 2, &draft, error);
    *result = draft;
    return status;
}

/* For a stream, a draft is just the encoded item. */
weir_status writer_draft(weir_stage *stage, const weir_item *file, void **result, weir_error *error)
{
    const writer *self = weir_stage_state(stage);
    if (self->target == TO_STREAM)
        return (*result = weir_item_copy(file)) ? WEIR_OK : weir_no_memory(error);
    return writer_draft_after(stage, NULL, 0, file, result, error);
}

void writer_discard(weir_stage *stage, void *draft)
{
    const writer *self = weir_stage_state(stage);
    if (self->target == TO_STREAM)
        weir_item_free(draft);
    else
        draft_discard(draft);
}

/* Only where another sink could otherwise have written before this one fails. */
weir_status writer_approve(weir_stage *stage, const weir_item *item, const void *written,
                           weir_error *error)
{
    const writer *self = weir_stage_state(stage);
    if (weir_stage_request(stage)->sink_count == 1)
        return WEIR_OK;
    weir_status status = foresee(&self->publisher, ((const draft *)written)->name, item, error);
    return status == WEIR_INVALID ? WEIR_FAILED : status;
}

static weir_status add_to_stream(weir_stage *stage, weir_item *file, weir_error *error)
{
    writer *self = weir_stage_state(stage);
    if (self->outlet.descriptor < 0 &&
        (draft_open(stage, self->outlet.name, &self->video, &self->outlet.descriptor, error) ||
         !(self->first_frame = weir_item_copy(file)))) {
        weir_item_free(file);
        return self->video ? weir_no_memory(error) : (error->status = WEIR_FATAL);
    }
    return outlet_write(&self->outlet, file, error);
}

weir_status writer_commit(weir_stage *stage, const weir_item *item, void *written,
                          weir_error *error)
{
    const writer *self = weir_stage_state(stage);
    if (self->target == TO_STREAM)
        return add_to_stream(stage, written, error);
    draft *draft = written;
    path written_as = {0};
    weir_status status = draft_publish(&self->publisher, draft, item, &written_as, error);
    if (status == WEIR_OK &&
        !outputs_remember(&self->publisher, item, draft->name, written_as.text))
        status = weir_no_memory(error);
    draft_discard(draft);
    return status;
}

weir_status writer_mark(weir_stage *stage, const weir_marker *marker, weir_error *error)
{
    writer *self = weir_stage_state(stage);
    self->outlet.missing += marker->kind == WEIR_INPUT_FAILED;
    if (marker->kind != WEIR_STREAM_END)
        return WEIR_OK;
    self->outlet.missing += marker->number;
    weir_status status = outlet_finish(&self->outlet, error);
    if (status != WEIR_OK || !self->video)
        return status;
    return draft_publish(&self->publisher, self->video, self->first_frame, &(path){0}, error);
}
