/* A program that pushes images in and pulls results out, through weir.h. */
#include <locale.h>
#include <math.h>
#include <unistd.h>

#include "unit.h"

enum {
    WIDTH = 37,
    HEIGHT = 5,
    SAMPLES = WIDTH * HEIGHT * 3
};

static const weir_plan_options on_real_device = {.size = sizeof on_real_device, .device = "opencl"};

static weir_run *start(weir_engine *engine, const char *text, weir_run_options options)
{
    weir_pipeline *pipeline;
    weir_run *run;
    options.size = sizeof options;
    options.plan = options.plan ? options.plan : &on_real_device;
    assert_ok(*text == '[' ? weir_pipeline_parse(engine, "t.ini", text, &pipeline, &error)
                           : weir_pipeline_expression(engine, text, &pipeline, &error));
    assert_ok(weir_run_start(pipeline, &options, &run, &error));
    weir_pipeline_free(pipeline);
    return run;
}

static uint8_t sample(size_t seed, size_t index)
{
    return (uint8_t)((seed + 1) * (index + 1) * 2654435761U >> 13);
}

static weir_item *make_image(weir_engine *engine, size_t seed)
{
    weir_item *item = weir_item_new(engine, "picture");
    weir_shape shape = weir_image_shape(WIDTH, HEIGHT, 3, WEIR_U8);
    uint8_t *pixels = weir_item_allocate(item, &shape, &error);
    for (size_t i = 0; i < SAMPLES; i++)
        pixels[i] = sample(seed, i);
    return item;
}

static weir_status push(weir_run *run, weir_item *item, double timeout)
{
    weir_status status = weir_run_push(run, NULL, item, timeout, &error);
    weir_item_free(item);
    return status;
}

static weir_item *pull(weir_run *run, const char *stage)
{
    weir_item *item;
    assert_ok(weir_run_pull(run, stage, &item, 120, &error));
    return item;
}

/* Frees the item. */
static void assert_pixels(weir_item *item, size_t seed, uint8_t flip)
{
    const uint8_t *pixels = weir_item_data(item);
    assert_int_equal(weir_item_input(item), seed);
    for (size_t i = 0; i < SAMPLES; i++)
        assert_int_equal(pixels[i], sample(seed, i) ^ flip);
    weir_item_free(item);
}

static void finish(weir_run *run, weir_status expected)
{
    weir_item *none;
    weir_run_end_input(run);
    assert_int_equal(weir_run_pull(run, NULL, &none, 120, &error), WEIR_END);
    assert_int_equal(weir_run_wait(run, 120, &error), expected);
    weir_run_free(run);
}

/* The batch of 100 never fills, so only the timer can flush it. The program has a decimal comma. */
static void a_lone_image_comes_back_toned(void **state)
{
    weir_plan_options plan = on_real_device;
    plan.batch = 100;
    weir_run *run =
        start(*state, "push ! sepia amount=0.5 ! pull", (weir_run_options){.plan = &plan});
    weir_item *pushed = make_image(*state, 0);
    assert_ok(weir_run_push(run, "push", pushed, 0, &error));
    weir_item *result = pull(run, NULL);
    const uint8_t *in = weir_item_data(pushed), *out = weir_item_data(result);
    for (size_t i = 0; i < SAMPLES; i += 3) {
        assert_int_equal(in[i], sample(0, i));
        double red = (in[i] + 0.393 * in[i] + 0.769 * in[i + 1] + 0.189 * in[i + 2]) / 2;
        assert_true(fabs(out[i] - fmin(red, 255)) <= 0.501);
    }
    finish(run, WEIR_OK);
    weir_item_free(result); /* it may outlast its run */
    weir_item_free(pushed);
}

static void pushing_stops_until_results_are_pulled(void **state)
{
    weir_run *run = start(*state, "push ! negative ! pull", (weir_run_options){.jobs = 2});
    size_t pushed = 0;
    while (pushed < 100000 && push(run, make_image(*state, pushed), 0.5) == WEIR_OK)
        pushed++;
    assert_in_range(pushed, 1, 10000);
    weir_run_stop(run); /* which loses nothing that was accepted */
    for (size_t i = 0; i < pushed; i++)
        assert_pixels(pull(run, NULL), i, 255);
    finish(run, WEIR_OK);
}

/* On a GPU both sides wait awake for a while. The pauses fall on each side of when they give up. */
static void one_at_a_time_none_is_missed(void **state)
{
    weir_plan_options plan = {sizeof plan, .device = "as-gpu", .batch = 1};
    weir_run *run =
        start(*state, "push ! negative ! pull", (weir_run_options){.plan = &plan, .jobs = 3});
    for (size_t i = 0; i < 60; i++) {
        weir_item *none;
        usleep(i % 20 * 100);
        assert_int_equal(weir_run_pull(run, NULL, &none, 0, &error), WEIR_TIMEOUT);
        assert_ok(push(run, make_image(*state, i), 0));
        assert_pixels(pull(run, NULL), i, 255);
    }
    finish(run, WEIR_OK);
}

static void every_input_has_a_turn(void **state)
{
    weir_run *run = start(*state, "push ! sieve drop=1 ! negative ! pull", (weir_run_options){0});
    weir_item *junk = weir_item_new(*state, "junk.jpg"), *none;
    weir_shape shape = weir_bytes_shape(4);
    assert_ok(weir_item_wrap(junk, &shape, "junk", NULL, NULL, &error));
    assert_ok(push(run, junk, WEIR_FOREVER));
    assert_ok(push(run, make_image(*state, 1), WEIR_FOREVER));
    assert_ok(push(run, weir_item_new(*state, "empty"), WEIR_FOREVER));
    assert_ok(push(run, make_image(*state, 3), WEIR_FOREVER));
    assert_error(weir_run_pull(run, NULL, &none, 120, &error), WEIR_FAILED,
                 "junk.jpg: not an image");
    assert_int_equal(weir_run_pull(run, NULL, &none, 120, &error), WEIR_DROPPED);
    assert_error(weir_run_pull(run, NULL, &none, 120, &error), WEIR_FAILED, "takes images");
    assert_pixels(pull(run, NULL), 3, 255);
    assert_int_equal(weir_run_pull(run, NULL, &none, 0, &error), WEIR_TIMEOUT);
    finish(run, WEIR_FAILED);
}

static void two_stages_can_be_pulled_in_turn(void **state)
{
    weir_run *run = start(*state, "[push]\n[plain]\nop=pull\n[negative]\n[changed]\nop=pull\n",
                          (weir_run_options){0});
    weir_item *none;
    assert_error(weir_run_pull(run, NULL, &none, 0, &error), WEIR_INVALID, "2 pull stages");
    for (size_t i = 0; i < 500; i++)
        assert_ok(push(run, make_image(*state, i), WEIR_FOREVER));
    for (size_t i = 0; i < 400; i++) {
        assert_pixels(pull(run, "changed"), i, 255);
        assert_pixels(pull(run, "plain"), i, 0);
    }
    weir_run_free(run); /* with results unclaimed, and the input still open */
}

static void floats_are_not_clamped_but_denormals_are_flushed(void **state)
{
    float given[19], expected[19];
    for (size_t i = 0; i < 19; i++)
        expected[i] = 1 - (given[i] = (float)i / 4 - 2);
    given[3] = NAN, given[17] = 1e-40F;
    expected[3] = expected[17] = 1;
    weir_run *run = start(*state, "push ! negative ! pull", (weir_run_options){0});
    weir_item *item = weir_item_new(*state, "floats");
    weir_shape shape = weir_image_shape(19, 1, 1, WEIR_F32);
    assert_ok(weir_item_wrap(item, &shape, given, NULL, NULL, &error));
    assert_ok(push(run, item, WEIR_FOREVER));
    item = pull(run, NULL);
    assert_memory_equal(weir_item_data(item), expected, sizeof expected);
    weir_item_free(item);
    finish(run, WEIR_OK);
}

static void the_plan_can_be_replaced_between_batches(void **state)
{
    const weir_plan_options plans[] = {
        {sizeof *plans, .device = "as-gpu", .batch = 3, .no_fuse = true},
        {sizeof *plans, .device = "as-peer", .tunables = (const char *[]){"which.tile=32", NULL}},
        {sizeof *plans, .tunables = (const char *[]){"which.tile=65", NULL}},
    };
    weir_run *run =
        start(*state, "push ! rotate_red by=0 ! negative ! which ! pull", (weir_run_options){0});
    for (size_t i = 0; i < 300; i++) {
        assert_ok(push(run, make_image(*state, i), WEIR_FOREVER));
        if (i % 50 == 49)
            assert_ok(weir_run_replan(run, &plans[i / 50 % 2], &error));
    }
    for (size_t i = 0; i < 300; i++)
        assert_pixels(pull(run, NULL), i, 255);

    assert_error(weir_run_replan(run, &plans[2], &error), WEIR_INVALID, "from 1 to 64");
    assert_ok(push(run, make_image(*state, 300), WEIR_FOREVER));
    weir_item *last = pull(run, NULL);
    assert_int_equal(weir_as_int(weir_record_get(weir_item_fields(last), "tile")), 32);
    weir_item_free(last);
    finish(run, WEIR_OK);
}

static void keep_checkpoint(void *kept, uint64_t number, const weir_value *state)
{
    if (number == 9)
        *(char **)kept = weir_to_json(state);
}

static int64_t last_total(weir_run *run)
{
    int64_t total = -1;
    weir_item *item;
    for (weir_status status; (status = weir_run_pull(run, NULL, &item, 120, &error)) != WEIR_END;) {
        assert_true(status == WEIR_OK || status == WEIR_DROPPED);
        if (item)
            total = weir_as_int(weir_record_get(weir_item_fields(item), "total"));
        weir_item_free(item);
    }
    finish(run, WEIR_OK);
    return total;
}

static void state_is_saved_at_a_checkpoint_and_restored(void **state)
{
    char *kept = NULL;
    weir_run_options saving = {.on_checkpoint = keep_checkpoint, .user = &kept};
    assert_int_equal(
        last_total(start(*state, "numbers end=23 mark_every=5 ! total ! pull", saving)), 253);
    assert_string_equal(kept, "{\"total\": 45}");
    weir_value *saved = weir_from_json(kept, strlen(kept));
    weir_run_options restoring = {.restore = saved};
    assert_int_equal(last_total(start(*state, "numbers first=10 end=23 ! total ! pull", restoring)),
                     253);
    weir_value_free(saved);
    free(kept);
}

static void options_from_later_headers_are_refused_only_if_set(void **state)
{
    struct {
        weir_plan_options known;
        size_t added;
    } options = {on_real_device, 0};
    options.known.size = sizeof options;
    weir_pipeline *pipeline;
    assert_ok(weir_pipeline_open(*state, "negative", &pipeline, &error));
    assert_ok(weir_pipeline_check(pipeline, &options.known, &error));
    options.added = 1;
    assert_error(weir_pipeline_check(pipeline, &options.known, &error), WEIR_INVALID,
                 "a later Weir");
    weir_pipeline_free(pipeline);
}

static void a_device_error_reaches_the_program(void **state)
{
    weir_plan_options plan = {sizeof plan, .device = "as-faulty", .batch = 1};
    weir_run *run = start(*state, "push ! negative ! pull", (weir_run_options){.plan = &plan});
    while (push(run, make_image(*state, 0), 0.1) != WEIR_END)
        continue;
    weir_item *item;
    while (weir_run_pull(run, NULL, &item, 120, &error) == WEIR_OK)
        weir_item_free(item);
    assert_error(weir_run_pull(run, NULL, &item, 0, &error), WEIR_FATAL, "CL_INVALID_WORK");
    assert_error(weir_run_wait(run, 120, &error), WEIR_FATAL, "as-faulty");
    weir_run_free(run);
}

int main(void)
{
    if (!setlocale(LC_ALL, ""))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_image_comes_back_toned),
        cmocka_unit_test(pushing_stops_until_results_are_pulled),
        cmocka_unit_test(one_at_a_time_none_is_missed),
        cmocka_unit_test(every_input_has_a_turn),
        cmocka_unit_test(two_stages_can_be_pulled_in_turn),
        cmocka_unit_test(floats_are_not_clamped_but_denormals_are_flushed),
        cmocka_unit_test(the_plan_can_be_replaced_between_batches),
        cmocka_unit_test(state_is_saved_at_a_checkpoint_and_restored),
        cmocka_unit_test(options_from_later_headers_are_refused_only_if_set),
        cmocka_unit_test(a_device_error_reaches_the_program), /* last: the device stays broken */
    };
    return cmocka_run_group_tests(tests, make_engine, free_engine);
}
