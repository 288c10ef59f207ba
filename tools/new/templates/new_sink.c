/* A line on standard output for each image: the sum of its bytes, and its key. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <weir/operator.h>

/* The slow part, from many threads at once. */
static weir_status draft(weir_stage *stage, const weir_item *item, void **result, weir_error *error)
{
    (void)stage;
    const uint8_t *bytes = weir_item_data(item);
    uint64_t total = 0;
    for (size_t i = 0, count = weir_shape_size(weir_item_shape(item)); i < count; i++)
        total += bytes[i];
    char *line;
    if (asprintf(&line, "%" PRIu64 " %s\n", total, weir_item_key(item)) < 0)
        return weir_no_memory(error);
    *result = line;
    return WEIR_OK;
}

/* In the order of the inputs, one at a time. */
static weir_status commit(weir_stage *stage, const weir_item *item, void *line, weir_error *error)
{
    (void)stage, (void)item;
    weir_status status = WEIR_OK;
    if (fputs(line, stdout) == EOF || fflush(stdout) != 0)
        status = weir_fail(error, WEIR_FATAL, "cannot write to standard output: %m");
    free(line);
    return status;
}

/* In place of `commit`, when the input has failed elsewhere. */
static void discard(weir_stage *stage, void *line)
{
    (void)stage;
    free(line);
}

static const weir_operator descriptor = {
    .size = sizeof(weir_operator),
    .name = "new_sink",
    .help = "Print the sum of each image's bytes",
    .sink = {.draft = draft, .commit = commit, .discard = discard},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&descriptor));
