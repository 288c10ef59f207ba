/* A program that makes and frees engines, pipelines and runs for ever must not grow. LeakSanitizer
 * alone would miss what an engine hoards, and descriptors, mappings and threads. */
#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

#include "unit.h"

enum {
    ROUNDS = 1000,
    WARMING_ROUNDS = 50, /* in which pools fill and plugins load */
    /* Less than one of the smallest blocks, or one mapping, in every other round. */
    SPARE_BYTES = ROUNDS * 16,
    SPARE_MAPPINGS = ROUNDS / 10,
};

/* With a sanitizer, whose allocator is not the C library's. */
size_t sanitizer_heap_size(void) __asm__("__sanitizer_get_current_allocated_bytes")
    __attribute__((weak));

/* The C library counts the freed blocks that threads keep, so the program is run with none kept. */
static size_t heap_size(void)
{
    return sanitizer_heap_size ? sanitizer_heap_size() : mallinfo2().uordblks + mallinfo2().hblkhd;
}

static size_t count_entries(const char *folder)
{
    size_t count = 0;
    DIR *listing = opendir(folder);
    assert_non_null(listing);
    while (listing && readdir(listing))
        count++;
    if (listing)
        closedir(listing);
    return count;
}

static size_t count_mappings(void)
{
    size_t count = 0;
    FILE *maps = fopen("/proc/self/maps", "re");
    assert_non_null(maps);
    for (int next; (next = getc(maps)) != EOF;)
        count += next == '\n';
    fclose(maps);
    return count;
}

/* A thread that has been joined may be listed for a moment longer. */
static void assert_threads_at_most(size_t count)
{
    for (int tries = 0; tries < 10000 && count_entries("/proc/self/task") > count; tries++)
        usleep(1000);
    assert_in_range(count_entries("/proc/self/task"), 1, count);
}

static void assert_no_growth(void (*round)(weir_engine *engine, int number), weir_engine *engine)
{
    for (int number = 0; number < WARMING_ROUNDS; number++)
        round(engine, number);
    size_t descriptors = count_entries("/proc/self/fd"), threads = count_entries("/proc/self/task");
    size_t mappings = count_mappings(), heap = heap_size();
    for (int number = 0; number < ROUNDS; number++)
        round(engine, number);
    assert_in_range(heap_size(), 1, heap + SPARE_BYTES);
    assert_in_range(count_mappings(), 1, mappings + SPARE_MAPPINGS);
    assert_int_equal(count_entries("/proc/self/fd"), descriptors);
    assert_threads_at_most(threads);
}

/* Of every three, one is sound, one fails its checks, and one its syntax. */
static void check_pipeline(weir_engine *engine, int number)
{
    static const char *const texts[] = {
        "[read]\n[sepia]\nrequire = width > 0\n[resize]\nwidth = 9\n[write]\n",
        "[read]\n[filter]\nwhere = width > 0\n[resize]\nwidht = 9\n[write]\n",
        "[read]\n[sepia]\namount = 1\n[write",
    };
    weir_pipeline *pipeline;
    weir_value *stages = NULL;
    weir_status status = weir_pipeline_parse(engine, "t.ini", texts[number % 3], &pipeline, &error);
    if (status == WEIR_OK)
        status = weir_pipeline_stages(pipeline, &stages, &error);
    assert_int_equal(status, number % 3 ? WEIR_INVALID : WEIR_OK);
    weir_value_free(stages);
    weir_pipeline_free(pipeline);
}

static void check_in_new_engine(weir_engine *unused, int number)
{
    (void)unused;
    weir_engine *engine;
    assert_ok(weir_engine_new(NULL, &engine, &error));
    check_pipeline(engine, number);
    weir_engine_free(engine);
}

static weir_run *start(weir_engine *engine, const char *expression, weir_run_options options)
{
    weir_pipeline *pipeline;
    weir_run *run;
    options.size = sizeof options;
    options.plan = &(weir_plan_options){sizeof(weir_plan_options), .device = "opencl", .batch = 1};
    options.jobs = 2;
    assert_ok(weir_pipeline_expression(engine, expression, &pipeline, &error));
    assert_ok(weir_run_start(pipeline, &options, &run, &error));
    weir_pipeline_free(pipeline);
    return run;
}

/* Every other run is freed with its image still in flight. */
static void push_and_pull(weir_engine *engine, int number)
{
    weir_run *run = start(engine, "push ! negative ! pull", (weir_run_options){0});
    weir_item *image = weir_item_new(engine, "picture"), *result = NULL;
    weir_shape shape = weir_image_shape(8, 8, 3, WEIR_U8);
    memset(weir_item_allocate(image, &shape, &error), 5, weir_shape_size(&shape));
    assert_ok(weir_run_push(run, NULL, image, WEIR_FOREVER, &error));
    if (number % 2) {
        assert_ok(weir_run_pull(run, NULL, &result, WEIR_FOREVER, &error));
        assert_int_equal(*(const uint8_t *)weir_item_data(result), 250);
    }
    weir_run_free(run);
    weir_item_free(result);
    weir_item_free(image);
}

/* One file is converted, and one fails. */
static void convert_files(weir_engine *engine, int number)
{
    (void)number;
    static const char *const inputs[] = {"good.y4m", "bad.png"};
    weir_run *run = start(engine, "read ! write format=png",
                          (weir_run_options){.inputs = inputs, .input_count = 2, .output = "out"});
    assert_int_equal(weir_run_wait(run, WEIR_FOREVER, &error), WEIR_FAILED);
    weir_run_free(run);
    assert_int_equal(unlink("out/good-000000.png"), 0);
}

static void pipelines_leave_nothing(void **state)
{
    assert_no_growth(check_pipeline, *state);
}

static void engines_leave_nothing(void **state)
{
    assert_no_growth(check_in_new_engine, *state);
}

static void runs_on_a_device_leave_nothing(void **state)
{
    assert_no_growth(push_and_pull, *state);
}

static void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* The program is run in an empty folder. */
static void runs_on_files_leave_nothing(void **state)
{
    write_text("good.y4m", "YUV4MPEG2 W2 H1 Cmono\nFRAME\nab");
    write_text("bad.png", "\x89PNG\r\n\x1a\n");
    assert_no_growth(convert_files, *state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pipelines_leave_nothing),
        cmocka_unit_test(engines_leave_nothing),
        cmocka_unit_test(runs_on_a_device_leave_nothing),
        cmocka_unit_test(runs_on_files_leave_nothing),
    };
    return cmocka_run_group_tests(tests, make_engine, free_engine);
}
