/* For a test: running a pipeline, pushing pictures in and pulling the results out. */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include <weir/weir.h>

/* Ends the test, with a message as for printf, unless the condition holds. */
#define EXPECT(condition, ...) \
    do { \
        if (!(condition)) { \
            fprintf(stderr, "%s:%d: FAILED: ", __FILE__, __LINE__); \
            fprintf(stderr, __VA_ARGS__); \
            fputc('\n', stderr); \
            _Exit(EXIT_FAILURE); \
        } \
    } while (0)
#define EXPECT_OK(call) EXPECT((call) == WEIR_OK, "%s", test.error.message)

static struct {
    weir_engine *engine;
    weir_plan_options plan;
    weir_run *run;
    weir_error error;
} test;

/* `stages` is written as for weir run -e. NULL leaves the device to Weir. */
static inline void start(const char *stages, const char *device)
{
    weir_pipeline *pipeline;
    test.plan = (weir_plan_options){.size = sizeof test.plan, .device = device};
    weir_run_options options = {.size = sizeof options, .plan = &test.plan};
    EXPECT_OK(weir_engine_new(NULL, &test.engine, &test.error));
    EXPECT_OK(weir_pipeline_expression(test.engine, stages, &pipeline, &test.error));
    EXPECT_OK(weir_run_start(pipeline, &options, &test.run, &test.error));
    weir_pipeline_free(pipeline);
}

/* A sample of the pictures that push_picture makes. */
static inline uint8_t pattern(int x, int y, int channel)
{
    return (uint8_t)(x * x * 7 + y * 59 + channel * 101 + x * y);
}

/* In 8-bit RGB. */
static inline void push_picture(const char *key, int width, int height)
{
    weir_shape shape = weir_image_shape(width, height, 3, WEIR_U8);
    weir_item *item = weir_item_new(test.engine, key);
    uint8_t *samples = item ? weir_item_allocate(item, &shape, &test.error) : NULL;
    EXPECT(samples, "out of memory");
    for (int i = 0; i < width * height * 3; i++)
        samples[i] = pattern(i / 3 % width, i / 3 / width, i % 3);
    EXPECT_OK(weir_run_push(test.run, NULL, item, WEIR_FOREVER, &test.error));
    weir_item_free(item);
}

/* The next result, for the caller to free. Inputs that gave none are passed over. */
static inline weir_item *pull(void)
{
    weir_item *item = NULL;
    weir_status status = WEIR_DROPPED;
    while (status == WEIR_DROPPED)
        status = weir_run_pull(test.run, NULL, &item, WEIR_FOREVER, &test.error);
    EXPECT(status != WEIR_END, "an item is missing");
    EXPECT_OK(status);
    return item;
}

/* The next result must be in 8-bit RGB, with each sample that near to the reference's. */
static inline void expect_picture(int width, int height, double (*reference)(int, int, int),
                                  double tolerance)
{
    weir_item *item = pull();
    const weir_shape *shape = weir_item_shape(item);
    EXPECT((int)shape->width == width && (int)shape->height == height && shape->channels == 3 &&
               shape->sample == WEIR_U8,
           "the result is not %d by %d pixels of 8-bit RGB", width, height);
    const uint8_t *samples = weir_item_data(item);
    for (int i = 0; i < width * height * 3; i++) {
        int x = i / 3 % width, y = i / 3 / width;
        double expected = reference(x, y, i % 3);
        EXPECT(samples[i] >= expected - tolerance && samples[i] <= expected + tolerance,
               "channel %d at %d,%d is %d and should be %g", i % 3, x, y, samples[i], expected);
    }
    weir_item_free(item);
}

static inline void expect_field(const weir_item *item, const char *name, double expected)
{
    const weir_value *field = weir_record_get(weir_item_fields(item), name);
    EXPECT(field, "there is no field %s", name);
    EXPECT(weir_as_real(field) == expected, "%s is %g and should be %g", name, weir_as_real(field),
           expected);
}

/* The run must end with no failure. */
static inline void finish(void)
{
    weir_run_end_input(test.run);
    EXPECT_OK(weir_run_wait(test.run, WEIR_FOREVER, &test.error));
    weir_run_free(test.run);
    weir_engine_free(test.engine);
}

static inline int passed(void)
{
    fputs("passed\n", stderr);
    return EXIT_SUCCESS;
}

#endif
