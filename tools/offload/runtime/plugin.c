/* The function, as an operator. */
#include <pthread.h>
#include <string.h>

#include <weir/operator.h>

#include "entry.h"

static const weir_param params[] = {ENTRY_KEYS{0}};

/* The function was not written for threads. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static weir_status check_format(const weir_shape *shape, weir_error *error)
{
    static const char *const samples[] = {"8-bit", "16-bit", "float"};
    if (shape->sample != ENTRY_SAMPLE)
        return weir_fail(error, WEIR_FAILED, "it needs %s samples; convert the image first",
                         samples[ENTRY_SAMPLE]);
    if (ENTRY_CHANNELS_IN && shape->channels != ENTRY_CHANNELS_IN)
        return weir_fail(error, WEIR_FAILED,
                         "it needs %d channels, not %u; convert the image first", ENTRY_CHANNELS_IN,
                         shape->channels);
    return WEIR_OK;
}

/* The function gets a copy of the input, which it may change. */
static weir_status call(weir_stage *stage, const weir_item *input, weir_item *copy,
                        weir_item *result, weir_error *error)
{
    const weir_shape *shape = weir_item_shape(input);
    weir_shape made =
        weir_image_shape(shape->width, shape->height,
                         ENTRY_CHANNELS_OUT ? ENTRY_CHANNELS_OUT : shape->channels, shape->sample);
    void *to = weir_item_allocate(result, &made, error);
    void *from = ENTRY_IN_PLACE || !to ? to : weir_item_allocate(copy, shape, error);
    if (!from)
        return error->status;
    memset(to, 0, weir_shape_size(&made));
    memcpy(from, weir_item_data(input), weir_shape_size(shape));
    double keys[sizeof params / sizeof *params];
    for (size_t i = 0; params[i].name; i++)
        keys[i] = params[i].type == WEIR_INT ? (double)weir_key_int(stage, params[i].name)
                                             : weir_key_float(stage, params[i].name);
    pthread_mutex_lock(&lock);
    offload_entry(from, to, (int)shape->width, (int)shape->height, (int)shape->channels, keys);
    pthread_mutex_unlock(&lock);
    return WEIR_OK;
}

static weir_status process(weir_stage *stage, const weir_item *const *inputs, weir_emitter *out,
                           weir_error *error)
{
    if (check_format(weir_item_shape(inputs[0]), error) != WEIR_OK)
        return WEIR_FAILED;
    weir_item *copy = weir_item_copy(inputs[0]), *result = weir_item_copy(inputs[0]);
    weir_status status =
        copy && result ? call(stage, inputs[0], copy, result, error) : weir_no_memory(error);
    weir_item_free(copy);
    if (status == WEIR_OK)
        return weir_emit(out, result, error);
    weir_item_free(result);
    return status;
}

static const weir_operator descriptor = {
    .size = sizeof(weir_operator),
    .name = ENTRY_NAME,
    .help = "The C function " ENTRY_NAME ", packaged by weir offload",
    .params = WEIR_PARAMS(params),
    .map = {.process = process},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&descriptor));
