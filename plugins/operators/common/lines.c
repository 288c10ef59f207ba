/* Making an item of each line that an inlet brings. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "lines.h"
#include "order_mark.h"

static weir_item *new_item(const line_reader *self, uint64_t offset)
{
    weir_item *item = weir_item_new(weir_stage_engine(self->stage), self->key);
    char position[96];
    int length = !self->bookmark ? 0
                                 : snprintf(position, sizeof position, "%s %" PRIu64 " %" PRIu64,
                                            self->bookmark, offset, self->number);
    if (item && weir_item_set_path(item, self->path) &&
        (!length || weir_item_attach(item, WEIR_POSITION, position, (size_t)length + 1)))
        return item;
    weir_item_free(item);
    return NULL;
}

static weir_value *text_fields(const line_reader *self, const char *line)
{
    weir_value *fields = weir_record();
    if (weir_record_set(fields, "line", weir_int((int64_t)self->number)) &&
        weir_record_set(fields, "text", weir_text(line)))
        return fields;
    weir_value_free(fields);
    return NULL;
}

static weir_status read_fields(const line_reader *self, const char *line, size_t length,
                               weir_item *item, weir_error *error)
{
    if (self->too_long || length > self->limit)
        return weir_fail(error, WEIR_FAILED, "line %" PRIu64 " is longer than max_size (%zu bytes)",
                         self->number, self->limit);
    if (strlen(line) != length)
        return weir_fail(error, WEIR_FAILED, "line %" PRIu64 " is not text in UTF-8", self->number);
    weir_value *fields = self->json ? weir_from_json(line, length) : text_fields(self, line);
    if (self->json && weir_type_of(fields) != WEIR_VALUE_RECORD) {
        weir_value_free(fields);
        return weir_fail(error, WEIR_FAILED, "line %" PRIu64 " is no JSON object", self->number);
    }
    return weir_item_set_fields(item, fields) ? WEIR_OK : weir_no_memory(error);
}

static weir_status emit_line(line_reader *self, char *line, size_t length, uint64_t end,
                             weir_emitter *out, weir_error *error)
{
    length -= length && line[length - 1] == '\r';
    line[length] = '\0';
    size_t mark = self->number++ ? 0 : order_mark_size(line, length);
    line += mark;
    length -= mark;
    if (self->json && !self->too_long && strspn(line, " \t") == length)
        return WEIR_OK;
    weir_item *item = new_item(self, end);
    weir_status status =
        item ? read_fields(self, line, length, item, error) : weir_no_memory(error);
    self->too_long = false;
    if (status == WEIR_FATAL) {
        weir_item_free(item);
        return status;
    }
    return (status == WEIR_OK ? weir_emit : weir_emit_failure)(out, item, error);
}

weir_status lines_emit(line_reader *self, inlet *inlet, weir_emitter *out, weir_error *error)
{
    weir_status status = WEIR_OK;
    while (status == WEIR_OK && (inlet->size || self->too_long)) {
        char *line = inlet->data;
        const char *end = memchr(line + self->searched, '\n', inlet->size - self->searched);
        if (!end && !inlet->ended) {
            /* A byte-order mark and a carriage return do not count. */
            self->too_long |= inlet->size > self->limit + 4;
            inlet_take(inlet, self->too_long ? inlet->size : 0);
            self->searched = inlet->size;
            break;
        }
        size_t length = end ? (size_t)(end - line) : inlet->size;
        self->searched = 0;
        inlet_take(inlet, length + (end != NULL));
        status = emit_line(self, line, length, inlet->taken, out, error);
    }
    return status;
}
