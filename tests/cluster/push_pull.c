/* A program on several ranks, for test_ranks.py. Rank 0 pushes dots through the pipeline that is
 * its argument, and prints what it pulls. */
#include <stdio.h>
#include <stdlib.h>

#include <weir/weir.h>

enum {
    DOTS = 8,
    NO_PICTURE = 4 /* the input that is a byte instead */
};

static weir_error error;

static void expect(weir_status status, weir_status wanted)
{
    if (status != wanted) {
        fprintf(stderr, "status %d, not %d: %s\n", status, wanted, error.message);
        exit(1);
    }
}

static weir_status push_dot(weir_run *run, uint8_t number)
{
    weir_shape shape =
        number == NO_PICTURE ? weir_bytes_shape(1) : weir_image_shape(1, 1, 1, WEIR_U8);
    weir_item *dot = weir_run_new_item(run, "dot");
    uint8_t *gray = dot ? weir_item_allocate(dot, &shape, &error) : NULL;
    if (gray)
        *gray = number;
    weir_status status = gray ? weir_run_push(run, NULL, dot, WEIR_FOREVER, &error) : WEIR_FATAL;
    weir_item_free(dot);
    return status;
}

/* Whether there may be more. */
static bool print_next(weir_run *run)
{
    weir_item *result;
    weir_status status = weir_run_pull(run, NULL, &result, WEIR_FOREVER, &error);
    if (status == WEIR_END)
        return false;
    if (result) {
        const uint8_t *grays = weir_item_data(result);
        for (size_t i = 0; i < weir_shape_size(weir_item_shape(result)); i++)
            printf("%s%d", i ? " " : "", grays[i]);
    } else {
        expect(status, WEIR_FAILED);
    }
    puts(result ? "" : "failed");
    weir_item_free(result);
    return true;
}

int main(int argc, char **argv)
{
    weir_engine *engine;
    weir_pipeline *pipeline;
    weir_run *run;
    weir_run_options options = {.size = sizeof options};
    expect(weir_engine_new(NULL, &engine, &error), WEIR_OK);
    expect(weir_cluster_join(engine, "mpi", &options.cluster, &error), WEIR_OK);
    expect(weir_pipeline_expression(engine, argv[argc - 1], &pipeline, &error), WEIR_OK);
    expect(weir_run_start(pipeline, &options, &run, &error), WEIR_OK);

    bool leads = weir_cluster_seat(options.cluster)->rank == 0;
    for (int number = 0; number < DOTS; number++)
        expect(push_dot(run, (uint8_t)number), leads ? WEIR_OK : WEIR_INVALID);
    weir_run_end_input(run);
    while (print_next(run))
        continue;
    expect(weir_run_wait(run, WEIR_FOREVER, &error), leads ? WEIR_FAILED : WEIR_OK);

    weir_run_free(run);
    weir_pipeline_free(pipeline);
    bool in_order = weir_cluster_leave(options.cluster, NULL);
    weir_engine_free(engine);
    return !in_order;
}
