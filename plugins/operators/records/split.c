/* Making an item of each word of a text, or of each element of a list. */
#include <stdlib.h>
#include <string.h>

#include <weir/operator.h>

static const weir_param params[] = {
    {"field", WEIR_TEXT, "The text or the list", .fallback = "text"},
    {"into", WEIR_TEXT, "The field that each piece goes to", .fallback = "word"},
    {"separators", WEIR_TEXT, "ASCII characters that end a piece; otherwise white space",
     .fallback = NULL},
    {"lowercase", WEIR_BOOL, "Turn A to Z into a to z", .fallback = "no"},
    {0},
};

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    for (const char *at = weir_key_text(stage, "separators"); at && *at; at++)
        if ((unsigned char)*at >= 0x80)
            return weir_key_error(stage, "separators", error, "can split only at ASCII characters");
    return WEIR_OK;
}

/* Takes over `piece`. */
static weir_status emit_piece(const weir_stage *stage, const weir_item *whole, weir_value *piece,
                              weir_emitter *out, weir_error *error)
{
    weir_item *item = weir_item_copy(whole);
    if (!item) {
        weir_value_free(piece);
    } else if (!weir_item_set_field(item, weir_key_text(stage, "into"), piece)) {
        weir_item_free(item);
        item = NULL;
    }
    return weir_emit(out, item, error);
}

static weir_status split_text(const weir_stage *stage, const weir_item *whole, const char *text,
                              weir_emitter *out, weir_error *error)
{
    const char *separators = weir_key_text(stage, "separators");
    char *copy = strdup(text);
    if (!copy)
        return weir_no_memory(error);
    bool lowers = weir_key_bool(stage, "lowercase");
    weir_status status = WEIR_OK;
    for (char *rest = copy; rest && status == WEIR_OK;) {
        char *piece = strsep(&rest, separators ? separators : " \t\n\v\f\r");
        for (char *at = piece; lowers && *at; at++)
            *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
        if (*piece)
            status = emit_piece(stage, whole, weir_text(piece), out, error);
    }
    free(copy);
    return status;
}

static weir_status process(weir_stage *stage, const weir_item *const *inputs, weir_emitter *out,
                           weir_error *error)
{
    const char *name = weir_key_text(stage, "field");
    const weir_value *whole = weir_value_at(weir_item_fields(inputs[0]), name);
    if (weir_as_text(whole))
        return split_text(stage, inputs[0], weir_as_text(whole), out, error);
    if (weir_type_of(whole) != WEIR_VALUE_LIST)
        return weir_fail(error, WEIR_FAILED, "it has no text or list in the field %s", name);
    weir_status status = WEIR_OK;
    for (size_t i = 0; i < weir_count_of(whole) && status == WEIR_OK; i++)
        status =
            emit_piece(stage, inputs[0], weir_value_share(weir_list_get(whole, i)), out, error);
    return status;
}

const weir_operator weir_split = {
    .size = sizeof(weir_operator),
    .name = "split",
    .help = "Give an item for each word of a text, or for each element of a list\n"
            "Each keeps the payload and the other fields. Empty pieces of text are left out.",
    .params = WEIR_PARAMS(params),
    .ports = {.takes = {WEIR_ANY}, .fields_only = true, .many = true},
    .map = {.process = process},
    .prepare = prepare,
};
