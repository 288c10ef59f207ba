/* Objects to a device and back, through generated code. Usage: round_trip DEVICE [TEST] */
#include "../unit/unit.h"
#include "kinds.h"

enum {
    NODES = 150,
    GIVEN = 60, /* the others are found through references */
    MOST_FRIENDS = 4,
    WILD = 666666,
};

extern const weir_plugin weir_plugin_entry;

static weir_engine *engine;
static weir_plan_options plan = {.size = sizeof plan};

typedef struct world {
    Node nodes[NODES], stranger;
    Node *friends[NODES][MOST_FRIENDS];
    float marks[NODES][MOST_FRIENDS];
} world;

/* `next` runs through all the nodes and back to the first. Friends are shared, null or oneself. */
static void populate(world *world, int count)
{
    *world = (struct world){0};
    for (int i = 0; i < count; i++) {
        size_t friends = i % (MOST_FRIENDS + 1), marks = i * 3 % MOST_FRIENDS;
        Node *nodes = world->nodes;
        nodes[i] = (Node){.flag = i % 2,
                          .level = (uint8_t)i,
                          .number = i * i,
                          .big = (int64_t)i << 40,
                          .ratio = (float)i / 4,
                          .precise = i + 0x1p-40,
                          .next = &nodes[(i + 1) % count],
                          .hidden = &world->stranger,
                          .friends = friends ? world->friends[i] : NULL,
                          .friends_count = friends,
                          .marks = world->marks[i],
                          .marks_count = marks,
                          .secret_count = 99};
        Node *choices[] = {&nodes[i * 7 % count], NULL, &nodes[count - 1], &nodes[i]};
        memcpy(world->friends[i], choices, sizeof choices);
        for (size_t k = 0; k < marks; k++)
            world->marks[i][k] = (float)(i + k);
    }
}

/* What change.cl does, with pointers. */
static void change_on_host(world *world, int count)
{
    Node *skipped[NODES];
    for (int i = 0; i < count; i++)
        skipped[i] = world->nodes[i].next ? world->nodes[i].next->next : NULL;
    for (int i = 0; i < count; i++) {
        Node *node = &world->nodes[i];
        node->flag = !node->flag;
        node->level++;
        node->number = -node->number;
        node->big *= 3;
        node->ratio += 1;
        node->precise += 1;
        node->next = skipped[i];
        for (size_t low = 0, high = node->friends_count; low + 1 < high; low++) {
            Node *swapped = node->friends[--high];
            node->friends[high] = node->friends[low];
            node->friends[low] = swapped;
        }
        for (size_t k = 0; k < node->marks_count; k++)
            node->marks[k] *= 2;
    }
}

/* Fills a world, and gives its bytes as they should be after some changes. */
static world *foretell(world *world, int count, int changes)
{
    struct world *before = test_malloc(sizeof *world), *after = test_malloc(sizeof *world);
    populate(world, count);
    memcpy(before, world, sizeof *world);
    while (changes--)
        change_on_host(world, count);
    memcpy(after, world, sizeof *world);
    memcpy(world, before, sizeof *world);
    test_free(before);
    return after;
}

static weir_run *start(const char *expression, uint32_t batch)
{
    weir_pipeline *pipeline;
    weir_run *run;
    plan.batch = batch;
    assert_ok(weir_pipeline_expression(engine, expression, &pipeline, &error));
    assert_ok(weir_pipeline_set(pipeline, "pipeline.linger=60", &error));
    assert_ok(weir_run_start(pipeline, &(weir_run_options){sizeof(weir_run_options), .plan = &plan},
                             &run, &error));
    weir_pipeline_free(pipeline);
    return run;
}

static weir_packing *push_nodes(weir_run *run, Node *first, size_t count)
{
    weir_packing *packing;
    weir_item *item = weir_run_new_item(run, "nodes");
    assert_ok(change_pack(item, (kinds_objects){.Node = {first, count}}, &packing, &error));
    assert_ok(weir_run_push(run, NULL, item, WEIR_FOREVER, &error));
    weir_item_free(item);
    return packing;
}

static weir_status pull_into(weir_run *run, weir_packing *packing)
{
    weir_item *result;
    weir_status status = weir_run_pull(run, NULL, &result, WEIR_FOREVER, &error);
    if (status == WEIR_OK)
        status = weir_unpack(packing, result, &error);
    weir_item_free(result);
    weir_packing_free(packing);
    return status;
}

static int64_t statistic(weir_run *run, const char *name)
{
    weir_value *stats = weir_run_stats(run);
    int64_t value = weir_as_int(weir_record_get(stats, name));
    weir_value_free(stats);
    return value;
}

static void a_batch_of_graphs_survives_two_kernels(void **state)
{
    (void)state;
    static world worlds[4];
    const int counts[] = {NODES, 1, 0, 33}, given[] = {GIVEN, 1, 0, 1};
    world *expected[4];
    weir_packing *packings[4];
    weir_run *run = start("push ! change ! change ! pull", 4);
    for (int i = 0; i < 4; i++) {
        expected[i] = foretell(&worlds[i], counts[i], 2);
        packings[i] = push_nodes(run, worlds[i].nodes, given[i]);
    }
    for (int i = 0; i < 4; i++) {
        assert_ok(pull_into(run, packings[i]));
        assert_memory_equal(&worlds[i], expected[i], sizeof(world));
        test_free(expected[i]);
    }
    assert_int_equal(statistic(run, "kernel_launches"), 4);
    weir_run_free(run);
}

static void null_references_and_truth_survive(void **state)
{
    (void)state;
    static world own, expected;
    for (int pass = 0; pass < 2; pass++) {
        populate(&own, NODES);
        own.nodes[5].next = NULL;
        if (pass == 0) {
            change_on_host(&own, NODES);
            memcpy(&expected, &own, sizeof own);
        }
    }
    weir_run *run = start("push ! change ! pull", 1);
    assert_ok(pull_into(run, push_nodes(run, own.nodes, NODES)));
    assert_null(own.nodes[4].next);
    assert_memory_equal(&own, &expected, sizeof own);
    weir_run_free(run);
}

static void assert_columns(const weir_item *item, const char *const *names, const uint64_t *counts)
{
    size_t i = 0;
    for (; names[i]; i++) {
        assert_non_null(weir_item_column(item, i));
        assert_string_equal(weir_item_column(item, i)->name, names[i]);
        assert_int_equal(weir_item_column(item, i)->count, counts[i]);
    }
    assert_null(weir_item_column(item, i));
}

static void only_what_is_declared_travels(void **state)
{
    (void)state;
    static world own;
    populate(&own, NODES);
    Node *members[] = {&own.nodes[9], &own.nodes[2], &own.nodes[9]};
    Club clubs[] = {{members, 3, -1, 0}, {NULL, 0, -1, 0}, {members + 1, 1, -1, 0}};
    weir_run *run = start("push ! tally ! pull", 1);
    weir_item *item = weir_run_new_item(run, "clubs"), *result;
    weir_packing *packing;
    assert_ok(tally_pack(item, (kinds_objects){.Club = {clubs, 3}}, &packing, &error));
    assert_columns(
        item, (const char *[]){"counts", "Node.number", "Club.members.starts", "Club.members", 0},
        (uint64_t[]){6, 2, 4, 4});
    assert_ok(weir_run_push(run, NULL, item, WEIR_FOREVER, &error));
    assert_ok(weir_run_pull(run, NULL, &result, WEIR_FOREVER, &error));
    assert_columns(result, (const char *[]){"counts", "Club.total", 0}, (uint64_t[]){6, 3});
    assert_ok(weir_unpack(packing, result, &error));
    assert_true(clubs[0].total == 166 && clubs[1].total == 0 && clubs[2].total == 4);
    weir_packing_free(packing);
    weir_item_free(result);
    weir_item_free(item);
    weir_run_free(run);
}

static void a_later_kernels_result_is_unpacked_and_has_no_old_memory(void **state)
{
    (void)state;
    Node node = {.number = 42}, *members[] = {&node};
    Club clubs[20];
    weir_run *run = start("push ! tally ! rate ! pull", 1);
    for (size_t count = 20; count > 0; count /= 4) {
        for (size_t i = 0; i < count; i++)
            clubs[i] = (Club){members, 1, -1, -1};
        weir_item *item = weir_run_new_item(run, "clubs"), *result;
        weir_packing *packing;
        assert_ok(tally_pack(item, (kinds_objects){.Club = {clubs, count}}, &packing, &error));
        assert_ok(weir_run_push(run, NULL, item, WEIR_FOREVER, &error));
        assert_ok(weir_run_pull(run, NULL, &result, WEIR_FOREVER, &error));
        assert_ok(rate_unpack(packing, result, &error));
        assert_true(clubs[count - 1].rating == 21 && clubs[count - 1].total == -1);
        const uint8_t *table = weir_item_data(result);
        for (size_t i = weir_item_column(result, 1)->offset + 4 * count;
             i < weir_item_shape(result)->length; i++)
            assert_int_equal(table[i], 0);
        weir_packing_free(packing);
        weir_item_free(result);
        weir_item_free(item);
    }
    weir_run_free(run);
}

/* It is large enough to be lent to the job, and is pushed again while it is. */
static void columns_cross_the_bus_once_and_stay_as_they_were(void **state)
{
    (void)state;
    const int nodes = 20000, pushes = 3;
    weir_run *run = start("push ! tally ! pull", 1);
    weir_item *item = weir_run_new_item(run, "columns"), *result;
    tally_input in;
    tally_result out;
    assert_ok(tally_allocate(item, (kinds_counts){nodes, 1, .Club_members = 2}, &in, &error));
    for (int i = 0; i < nodes; i++)
        in.Node_number[i] = i;
    memcpy(in.starts_of_Club_members, (int32_t[]){0, 2}, 8);
    memcpy(in.Club_members, (int32_t[]){nodes - 1, 3}, 8);
    for (int i = 0; i < pushes; i++)
        assert_ok(weir_run_push(run, NULL, item, WEIR_FOREVER, &error));
    for (int i = 0; i < pushes; i++) {
        assert_ok(weir_run_pull(run, NULL, &result, WEIR_FOREVER, &error));
        assert_ok(tally_read(result, &out, &error));
        assert_int_equal(out.Club_total[0], nodes + 2);
        weir_item_free(result);
    }
    for (int i = 0; i < nodes; i++)
        assert_int_equal(in.Node_number[i], i);
    /* Four bytes a node; a description, three short columns, and the batch's two frames. */
    if (strcmp(plan.device, "as-gpu") == 0) {
        assert_int_equal(statistic(run, "bytes_to_device"), pushes * (4 * nodes + 640 + 4 * 128));
        assert_int_equal(statistic(run, "bytes_from_device"), pushes * (384 + 2 * 128));
    }
    weir_item_free(item);
    weir_run_free(run);
}

static void an_unsound_input_fails_alone(void **state)
{
    (void)state;
    const struct {
        int32_t starts[2], member;
        const char *cause;
    } cases[] = {{{0, 1}, 1, "Club.members refers to Node 1, and there are 1"},
                 {{0, 1}, -2, "refers to Node -2"},
                 {{0, 2}, 0, "the starts of Club.members do not rise from 0 to 1"},
                 {{0, 1}, 0, NULL}};
    weir_run *run = start("push ! tally ! pull", 5);
    weir_item *item = weir_run_new_item(run, "bad"), *result;
    assert_ok(change_pack(item, (kinds_objects){0}, NULL, &error));
    assert_ok(weir_run_push(run, NULL, item, WEIR_FOREVER, &error));
    for (int i = 0; i < 4; i++) {
        tally_input in;
        assert_ok(tally_allocate(item, (kinds_counts){1, 1, .Club_members = 1}, &in, &error));
        memcpy(in.starts_of_Club_members, cases[i].starts, sizeof cases[i].starts);
        *in.Club_members = cases[i].member;
        *in.Node_number = 5;
        assert_ok(weir_run_push(run, NULL, item, WEIR_FOREVER, &error));
    }
    assert_error(weir_run_pull(run, NULL, &result, WEIR_FOREVER, &error), WEIR_FAILED,
                 "not a table of the fields that tally reads");
    for (int i = 0; cases[i].cause; i++)
        assert_error(weir_run_pull(run, NULL, &result, WEIR_FOREVER, &error), WEIR_FAILED,
                     cases[i].cause);
    assert_ok(weir_run_pull(run, NULL, &result, WEIR_FOREVER, &error));
    tally_result out;
    assert_ok(tally_read(result, &out, &error));
    assert_int_equal(*out.Club_total, 5);
    assert_error(tally_read(item, &out, &error), WEIR_FAILED, "the fields that tally writes");
    weir_item_free(result);
    weir_item_free(item);
    weir_run_free(run);
}

static void an_unsound_result_changes_no_object(void **state)
{
    (void)state;
    static world own, before;
    populate(&own, 9);
    weir_run *run = start("push ! change ! pull", 1);
    weir_packing *shrunk = push_nodes(run, own.nodes, 9), *other = push_nodes(run, NULL, 0);
    weir_packing_free(push_nodes(run, own.nodes, 9));
    own.nodes[8].number = WILD;
    weir_packing *wild = push_nodes(run, own.nodes, 9);
    own.nodes[3].friends_count--;
    memcpy(&before, &own, sizeof own);
    assert_error(pull_into(run, shrunk), WEIR_FAILED, "Node.friends has room for 2, and 3 came");
    weir_item *passed_over;
    assert_ok(weir_run_pull(run, NULL, &passed_over, WEIR_FOREVER, &error));
    weir_item_free(passed_over);
    assert_error(pull_into(run, other), WEIR_FAILED, "for other objects");
    assert_error(pull_into(run, wild), WEIR_FAILED, "Node.next refers to Node 9");
    assert_memory_equal(&own, &before, sizeof own);
    weir_run_free(run);
}

static void packing_takes_a_long_chain_and_refuses_what_is_unsound(void **state)
{
    (void)state;
    const size_t length = 200000;
    Node *chain = test_calloc(length, sizeof *chain);
    for (size_t i = 1; i < length; i++)
        chain[i].next = &chain[i - 1];
    weir_item *item = weir_item_new(engine, "chain");
    kinds_objects last = {.Node = {&chain[length - 1], 1}};
    assert_ok(change_pack(item, last, NULL, &error));
    assert_int_equal(change_count(item).Node, length);

    chain[0].marks_count = 2;
    assert_error(change_pack(item, last, NULL, &error), WEIR_FAILED, "Node.marks is NULL");
    assert_error(change_pack(item, (kinds_objects){.Node.count = 1}, NULL, &error), WEIR_FAILED,
                 "lie at NULL");
    tally_input in;
    assert_error(tally_allocate(item, (kinds_counts){.Node = 1ULL << 62}, &in, &error), WEIR_FAILED,
                 "too many Node");
    weir_item_free(item);
    test_free(chain);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_batch_of_graphs_survives_two_kernels),
        cmocka_unit_test(null_references_and_truth_survive),
        cmocka_unit_test(only_what_is_declared_travels),
        cmocka_unit_test(a_later_kernels_result_is_unpacked_and_has_no_old_memory),
        cmocka_unit_test(columns_cross_the_bus_once_and_stay_as_they_were),
        cmocka_unit_test(an_unsound_input_fails_alone),
        cmocka_unit_test(an_unsound_result_changes_no_object),
        cmocka_unit_test(packing_takes_a_long_chain_and_refuses_what_is_unsound),
    };
    weir_engine_options options = {sizeof options, .plugin = &weir_plugin_entry};
    if (argc < 2 || weir_engine_new(&options, &engine, &error) != WEIR_OK)
        return 2;
    plan.device = argv[1];
    cmocka_set_test_filter(argv[2]);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    weir_engine_free(engine);
    return failed;
}
