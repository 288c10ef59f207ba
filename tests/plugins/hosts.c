/* Maps in host code, which emit none, one or many items. */
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <weir/operator.h>

#define PROCESS(name) \
    static weir_status name(weir_stage *stage, const weir_item *const *inputs, weir_emitter *out, \
                            weir_error *error)

static weir_item *with_field(const weir_item *item, const char *name, int64_t value)
{
    weir_item *copy = weir_item_copy(item);
    if (copy)
        weir_item_set_field(copy, name, weir_int(value));
    return copy;
}

static const weir_param sieve_params[] = {
    {.name = "drop", .type = WEIR_INT, .fallback = "-1", .help = "The input to filter out"},
    {.name = "fail", .type = WEIR_INT, .fallback = "-1", .help = "The input to fail"},
    {.name = "stall", .type = WEIR_INT, .fallback = "-1", .help = "The input to hold up"},
    {.name = "until", .type = WEIR_PATH, .help = "A file whose appearance ends the stall"},
    {.name = "sign", .type = WEIR_PATH, .help = "A folder to make when it begins"},
    {0},
};

/* Attaches the input's number under the stage's name. */
PROCESS(sieve)
{
    int64_t number = (int64_t)weir_item_input(inputs[0]);
    if (number == weir_key_int(stage, "stall") && weir_key_given(stage, "sign"))
        mkdir(weir_key_text(stage, "sign"), 0700);
    while (number == weir_key_int(stage, "stall") && access(weir_key_text(stage, "until"), F_OK))
        usleep(1000);
    if (number == weir_key_int(stage, "fail"))
        return weir_fail(error, WEIR_FAILED, "it was told to fail");
    if (number == weir_key_int(stage, "drop"))
        return WEIR_OK;
    return weir_emit(out, with_field(inputs[0], weir_stage_name(stage), number), error);
}

/* Input n gives n copies, which all share its payload. */
PROCESS(multiply)
{
    (void)stage;
    weir_status status = WEIR_OK;
    for (uint64_t i = 0; i < weir_item_input(inputs[0]) && status == WEIR_OK; i++)
        status = weir_emit(out, with_field(inputs[0], "copy", (int64_t)i), error);
    return status;
}

PROCESS(pair)
{
    (void)stage;
    return weir_emit(out, weir_item_copy(inputs[0]), error);
}

PROCESS(round_trip)
{
    void *bytes;
    size_t size;
    weir_item *copy = NULL;
    weir_status status = weir_item_serialize(inputs[0], &bytes, &size, error);
    if (status == WEIR_OK)
        status = weir_item_deserialize(weir_stage_engine(stage), bytes, size, &copy, error);
    free(bytes);
    return status == WEIR_OK ? weir_emit(out, copy, error) : status;
}

/* Attaches how many calls were under way at once. */
PROCESS(crowd)
{
    atomic_int *inside = weir_stage_state(stage);
    ++*inside;
    usleep(5000);
    return weir_emit(out, with_field(inputs[0], "crowd", (*inside)--), error);
}

static const weir_param annotate_params[] = {{.name = "fields", .type = WEIR_TEXT}, {0}};

/* Attaches the members of a JSON object. */
PROCESS(annotate)
{
    const char *json = weir_key_text(stage, "fields");
    weir_value *fields = weir_from_json(json, strlen(json));
    weir_item *copy = weir_item_copy(inputs[0]);
    for (const char *name = NULL; copy && (name = weir_record_next(fields, name));)
        weir_item_set_field(copy, name, weir_value_share(weir_record_get(fields, name)));
    weir_value_free(fields);
    return weir_emit(out, copy, error);
}

static const weir_param trap_params[] = {
    {.name = "signal", .type = WEIR_INT, .help = "Dies of this on a key with poison in it"},
    {.name = "pause", .type = WEIR_FLOAT, .help = "Seconds for any other", .incidental = true},
    {0},
};

/* Attaches the key. */
PROCESS(trap)
{
    const char *key = weir_item_key(inputs[0]);
    int death = strstr(key, "poison") ? (int)weir_key_int(stage, "signal") : 0;
    if (death == SIGSEGV)
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 0;
    if (death == SIGABRT)
        abort();
    raise(death);
    usleep((useconds_t)(weir_key_float(stage, "pause") * 1e6));
    weir_item *copy = weir_item_copy(inputs[0]);
    if (copy)
        weir_item_set_field(copy, "name", weir_text(key));
    return weir_emit(out, copy, error);
}

static const weir_operator operators[] = {
    {sizeof(weir_operator), "sieve", .params = WEIR_PARAMS(sieve_params),
     .ports = {.takes = {WEIR_ANY}, .fields_only = true}, .map.process = sieve},
    {sizeof(weir_operator), "multiply", .ports = {.takes = {WEIR_ANY}, .many = true},
     .map.process = multiply},
    {sizeof(weir_operator), "pair", .ports.takes = {WEIR_ANY, WEIR_ANY}, .map.process = pair},
    {sizeof(weir_operator), "round_trip", .ports.takes = {WEIR_ANY}, .map.process = round_trip},
    {sizeof(weir_operator), "crowd", .ports.takes = {WEIR_ANY}, .map.process = crowd,
     .state_size = sizeof(atomic_int)},
    {sizeof(weir_operator), "annotate", .params = WEIR_PARAMS(annotate_params),
     .ports.takes = {WEIR_ANY}, .map.process = annotate},
    {sizeof(weir_operator), "trap", .params = WEIR_PARAMS(trap_params),
     .ports = {.takes = {WEIR_ANY}, .fields_only = true}, .map.process = trap},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(operators, operators + 1, operators + 2, operators + 3,
                                        operators + 4, operators + 5, operators + 6));
