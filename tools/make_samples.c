/* Paints a few landscapes and saves them through weir.h, for tools/quickstart.
 *
 * Usage: make-samples FOLDER */
#include <math.h>
#include <stdio.h>

#include <weir/weir.h>

typedef struct scene {
    const char *name;
    uint32_t width, height;
    double zenith[3], horizon[3], land[3];
    double sun_x, sun_y;
} scene;

static const scene scenes[] = {
    {"noon.jpg", 1280, 720, {40, 110, 220}, {190, 225, 250}, {30, 110, 45}, 0.75, 0.18},
    {"sunset.jpg", 1280, 720, {60, 40, 120}, {255, 140, 60}, {45, 20, 50}, 0.35, 0.42},
    {"dawn.png", 600, 800, {70, 120, 170}, {255, 200, 190}, {20, 70, 90}, 0.6, 0.35},
};

enum {
    RIDGES = 4
};

static double mix(double from, double to, double share)
{
    return from + (to - from) * fmin(fmax(share, 0), 1);
}

static double ridge_height(int ridge, double x)
{
    double height = 0.48 + 0.12 * ridge;
    for (int octave = 0; octave < 5; octave++)
        height += 0.05 * pow(0.5, octave) * sin(x * 5 * pow(2.1, octave) + 7 * ridge + octave);
    return height;
}

static void paint_column(const scene *scene, uint32_t column, uint8_t *pixels)
{
    double x = (double)column / scene->height, ridges[RIDGES];
    for (int ridge = 0; ridge < RIDGES; ridge++)
        ridges[ridge] = ridge_height(ridge, x);
    for (size_t row = 0; row < scene->height; row++) {
        double y = (double)row / scene->height;
        double from_sun = hypot(x - scene->sun_x * scene->width / scene->height, y - scene->sun_y);
        for (size_t c = 0; c < 3; c++) {
            double value = mix(scene->zenith[c], scene->horizon[c], 2 * y);
            value = mix(value, c == 2 ? 220 : 255, 0.003 / (from_sun * from_sun + 1e-9));
            for (int ridge = 0; ridge < RIDGES; ridge++)
                value = mix(value, mix(scene->horizon[c], scene->land[c], (ridge + 1.0) / RIDGES),
                            (y - ridges[ridge]) * scene->height);
            pixels[(row * scene->width + column) * 3 + c] = (uint8_t)value;
        }
    }
}

static weir_status push_scene(weir_engine *engine, weir_run *run, const scene *scene,
                              weir_error *error)
{
    weir_item *item = weir_item_new(engine, scene->name);
    if (!item)
        return weir_no_memory(error);
    weir_shape shape = weir_image_shape(scene->width, scene->height, 3, WEIR_U8);
    uint8_t *pixels = weir_item_allocate(item, &shape, error);
    for (uint32_t column = 0; pixels && column < scene->width; column++)
        paint_column(scene, column, pixels);
    weir_status status =
        pixels ? weir_run_push(run, NULL, item, WEIR_FOREVER, error) : error->status;
    weir_item_free(item);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: make-samples FOLDER\n", stderr);
        return WEIR_INVALID;
    }
    weir_error error;
    weir_engine *engine = NULL;
    weir_pipeline *pipeline = NULL;
    weir_run *run = NULL;
    weir_run_options options = {.size = sizeof options, .output = argv[1]};

    weir_status status = weir_engine_new(NULL, &engine, &error);
    if (status == WEIR_OK)
        status = weir_pipeline_expression(engine, "push ! write", &pipeline, &error);
    if (status == WEIR_OK)
        status = weir_run_start(pipeline, &options, &run, &error);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes && status == WEIR_OK; i++)
        status = push_scene(engine, run, &scenes[i], &error);
    if (status == WEIR_OK || status == WEIR_END) {
        weir_run_end_input(run);
        status = weir_run_wait(run, WEIR_FOREVER, &error);
    }
    if (status != WEIR_OK)
        fprintf(stderr, "%s\n", error.message);
    weir_run_free(run);
    weir_pipeline_free(pipeline);
    weir_engine_free(engine);
    return (int)status;
}
