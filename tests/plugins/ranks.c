/* Maps for runs on several ranks. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <weir/operator.h>

#define PROCESS(name) \
    static weir_status name(weir_stage *stage, const weir_item *const *inputs, weir_emitter *out, \
                            weir_error *error)

enum {
    MARK_EVERY = 99999989 /* bytes; a prime, so that no shift by a round number goes unseen */
};

static weir_status emit_with(weir_emitter *out, const weir_item *item, const weir_stage *stage,
                             weir_value *value, weir_error *error)
{
    weir_item *copy = weir_item_copy(item);
    if (copy)
        weir_item_set_field(copy, weir_stage_name(stage), value);
    else
        weir_value_free(value);
    return weir_emit(out, copy, error);
}

static const weir_param whoami_params[] = {
    {.name = "slow", .type = WEIR_INT, .fallback = "-1", .help = "A rank that waits for the file"},
    {.name = "until", .type = WEIR_PATH},
    {0},
};

/* Attaches the rank, by what mpirun says. */
PROCESS(whoami)
{
    const char *told = getenv("OMPI_COMM_WORLD_RANK");
    int64_t rank = told ? strtol(told, NULL, 10) : 0;
    while (rank == weir_key_int(stage, "slow") && access(weir_key_text(stage, "until"), F_OK))
        usleep(10000);
    return emit_with(out, inputs[0], stage, weir_int(rank), error);
}

static const weir_param own_params[] = {{.name = "rank", .type = WEIR_FLOAT}, {0}};

/* Has a key of its own by that name, and attaches it. */
PROCESS(own_rank)
{
    return emit_with(out, inputs[0], stage, weir_real(weir_key_float(stage, "rank")), error);
}

static const weir_param partner_params[] = {{.name = "partner", .type = WEIR_TEXT}, {0}};

PROCESS(tell)
{
    weir_status status = weir_stage_send(stage, weir_key_text(stage, "partner"), inputs[0], error);
    return status == WEIR_OK ? weir_emit(out, weir_item_copy(inputs[0]), error) : status;
}

/* Attaches the first value of a table that it is sent. */
PROCESS(hear)
{
    weir_item *letter;
    weir_status status =
        weir_stage_receive(stage, weir_key_text(stage, "partner"), -1, &letter, error);
    if (status != WEIR_OK)
        return status;
    const char *table = weir_item_data(letter);
    int32_t first = *(const int32_t *)(table + weir_item_column(letter, 0)->offset);
    weir_item_free(letter);
    return emit_with(out, inputs[0], stage, weir_int(first), error);
}

static const weir_param inflate_params[] = {{.name = "bytes", .type = WEIR_SIZE}, {0}};

/* Gives so many bytes, which are zeros and take no memory but for a mark now and then and last. */
PROCESS(inflate)
{
    weir_shape shape = weir_bytes_shape((uint64_t)weir_key_int(stage, "bytes"));
    uint8_t *bytes = mmap(NULL, shape.length, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        return weir_no_memory(error);
    madvise(bytes, shape.length, MADV_HUGEPAGE);
    for (size_t at = 0; at < shape.length; at += MARK_EVERY)
        bytes[at] = (uint8_t)(1 + at / MARK_EVERY);
    bytes[shape.length - 1] = UINT8_MAX;
    weir_item *item = weir_item_copy(inputs[0]);
    if (item)
        weir_item_wrap(item, &shape, bytes, NULL, NULL, error);
    return weir_emit(out, item, error);
}

/* Attaches what is in those places. */
PROCESS(marks)
{
    const uint8_t *bytes = weir_item_data(inputs[0]);
    size_t length = weir_item_shape(inputs[0])->length;
    weir_value *found = weir_list();
    for (size_t at = 0; at < length; at += MARK_EVERY)
        weir_list_add(found, weir_int(bytes[at]));
    weir_list_add(found, weir_int(bytes[length - 1]));
    return emit_with(out, inputs[0], stage, found, error);
}

#define MAP(name, ...) \
    &(const weir_operator) \
    { \
        sizeof(weir_operator), #name, .ports.takes = {WEIR_ANY}, .map.process = (name), \
                                      __VA_ARGS__ \
    }

WEIR_PLUGIN(.operators = WEIR_OPERATORS(MAP(whoami, .params = WEIR_PARAMS(whoami_params)),
                                        MAP(own_rank, .params = WEIR_PARAMS(own_params)),
                                        MAP(tell, .params = WEIR_PARAMS(partner_params)),
                                        MAP(hear, .params = WEIR_PARAMS(partner_params)),
                                        MAP(inflate, .params = WEIR_PARAMS(inflate_params),
                                            .ports.gives = WEIR_BYTES),
                                        MAP(marks, .help = NULL)));
