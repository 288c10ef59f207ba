/* A picture to measure with, for whoever names no samples. */
#include <math.h>

#include "rig.h"

enum {
    WIDTH = 1920,
    HEIGHT = 1080,
    GRAIN = 8, /* levels; it brings the JPEG to the size of a photo's */
};

static void paint(uint8_t *sample)
{
    uint32_t random = 1;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            random = random * 1664525 + 1013904223;
            double light = 120 + 50 * sin(x / 90.0 + 3 * sin(y / 130.0)) + (random >> 16) % GRAIN;
            *sample++ = (uint8_t)(light + 60.0 * x / WIDTH);
            *sample++ = (uint8_t)light;
            *sample++ = (uint8_t)(light - 60.0 * y / HEIGHT);
        }
    }
}

static weir_status push_picture(weir_engine *engine, weir_run *run, const char *name,
                                weir_error *error)
{
    weir_item *item = certain(weir_item_new(engine, name));
    weir_shape shape = weir_image_shape(WIDTH, HEIGHT, 3, WEIR_U8);
    paint(certain(weir_item_allocate(item, &shape, error)));
    weir_status status = weir_run_push(run, NULL, item, WEIR_FOREVER, error);
    weir_item_free(item);
    weir_run_end_input(run);
    return status == WEIR_OK || status == WEIR_END ? rig_await(run, NULL, NULL, error) : status;
}

weir_status paint_sample(weir_engine *engine, const char *folder, const char *name,
                         weir_error *error)
{
    weir_pipeline *pipeline;
    TRY(weir_pipeline_expression(engine, "push ! write", &pipeline, error));
    weir_run_options options = {sizeof options, .output = folder};
    weir_run *run;
    weir_status status = weir_run_start(pipeline, &options, &run, error);
    if (status == WEIR_OK)
        status = push_picture(engine, run, name, error);
    weir_run_free(run);
    weir_pipeline_free(pipeline);
    return status;
}
