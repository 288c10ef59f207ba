/* Values, items and tables, through the public headers. */
#include <locale.h>
#include <math.h>

#include "unit.h"

static void assert_json(const weir_value *value, const char *expected)
{
    char *json = weir_to_json(value);
    assert_string_equal(json, expected);
    free(json);
}

static void values_become_json_and_back(void **state)
{
    (void)state;
    static const char json[] = "{\"labels\": [{\"score\": 0.1, \"label\": \"a \\\"b\\\"\\n\"}], "
                               "\"whole\": 2.0, \"n\": -9007199254740993, \"yes\": true}";
    weir_value *value = weir_from_json(json, strlen(json));
    assert_json(value, json);
    assert_true(weir_as_real(weir_value_at(value, "labels[0].score")) == 0.1);
    assert_int_equal(weir_type_of(weir_value_at(value, "whole")), WEIR_VALUE_REAL);
    assert_null(weir_value_at(value, "labels[1].score"));
    assert_null(weir_value_at(value, "labels[x]"));
    assert_null(weir_value_at(value, "n.deeper"));
    weir_value_free(value);

    value = weir_list();
    assert_true(weir_list_add(value, weir_real(NAN)) &&
                weir_list_add(value, weir_text("\xe9t\xc3\xa9")));
    assert_false(weir_list_add(value, NULL));
    assert_json(value, "[null, \"\xef\xbf\xbdt\xc3\xa9\"]");
    weir_value_free(value);
}

static void count_release(void *count)
{
    ++*(int *)count;
}

static void copies_share_a_payload_and_nothing_else(void **state)
{
    int releases = 0;
    weir_shape shape = weir_bytes_shape(3);
    weir_item *item = weir_item_new(*state, "a");
    assert_ok(weir_item_wrap(item, &shape, "abc", count_release, &releases, &error));
    assert_true(weir_item_set_field(item, "x", weir_int(1)) &&
                weir_item_attach(item, "note", "old", 4));

    weir_item *copy = weir_item_copy(item);
    assert_true(weir_item_set_field(copy, "x", weir_int(2)) &&
                weir_item_attach(copy, "note", NULL, 0));
    assert_ptr_equal(weir_item_data(copy), weir_item_data(item));
    assert_json(weir_item_fields(item), "{\"x\": 1}");
    assert_string_equal(weir_item_attachment(item, "note", NULL), "old");
    assert_null(weir_item_attachment(copy, "note", NULL));

    weir_item_free(item);
    assert_int_equal(releases, 0);
    weir_item_free(copy);
    assert_int_equal(releases, 1);
}

static void malformed_shapes_are_refused(void **state)
{
    const weir_shape shapes[] = {
        weir_image_shape(0, 1, 3, WEIR_U8),
        weir_image_shape(1, 1, 5, WEIR_U8),
        weir_image_shape(1, 1, 3, WEIR_I64),
        weir_image_shape(1 << 24, 1 << 24, 4, WEIR_F32),
        {.payload = WEIR_TENSOR, .rank = 2, .dimensions = {UINT64_C(1) << 63, 2}},
        {0},
    };
    weir_item *item = weir_item_new(*state, "a");
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        assert_null(weir_item_allocate(item, &shapes[i], &error));
    weir_item_free(item);
}

static weir_item *make_table(weir_engine *engine)
{
    const weir_column columns[] = {{.name = "ends", .sample = WEIR_I64, .count = 2},
                                   {.name = "text", .sample = WEIR_U8, .count = 6}};
    weir_item *item = weir_item_new(engine, "folder/t.csv");
    char *table = weir_item_allocate_table(item, columns, 2, &error);
    memcpy(table + weir_item_column(item, 1)->offset, "hello", 6);
    assert_true(weir_item_set_path(item, "in/folder/t.csv") &&
                weir_item_attach(item, "a", "1", 2) && weir_item_attach(item, "a", "2", 2) &&
                weir_item_set_field(item, "f", weir_real(0.3)));
    return item;
}

static void serialising_keeps_everything(void **state)
{
    weir_item *item = make_table(*state), *back;
    void *bytes;
    size_t size;
    assert_ok(weir_item_serialize(item, &bytes, &size, &error));
    assert_ok(weir_item_deserialize(*state, bytes, size, &back, &error));
    assert_string_equal(weir_item_key(back), "folder/t.csv");
    assert_string_equal(weir_item_path(back), "in/folder/t.csv");
    assert_string_equal(weir_item_attachment(back, "a", NULL), "2");
    assert_json(weir_item_fields(back), "{\"f\": 0.3}");
    assert_string_equal((const char *)weir_item_data(back) + weir_item_column(back, 1)->offset,
                        "hello");
    assert_null(weir_item_column(back, 2));
    weir_item_free(back);
    weir_item_free(item);
    free(bytes);
}

static void damaged_serialisations_stay_in_bounds(void **state)
{
    weir_item *item = make_table(*state), *back;
    uint8_t *bytes;
    size_t size;
    assert_ok(weir_item_serialize(item, (void **)&bytes, &size, &error));
    for (size_t at = 0; at < size; at++) {
        assert_int_equal(weir_item_deserialize(*state, bytes, at, &back, &error), WEIR_FAILED);
        bytes[at] ^= 0xff;
        if (weir_item_deserialize(*state, bytes, size, &back, &error) == WEIR_OK) {
            const weir_column *column = weir_item_column(back, 1);
            assert_true(!column || column->offset + column->count <= weir_item_shape(back)->length);
            weir_item_free(back);
        }
        bytes[at] ^= 0xff;
    }
    weir_item_free(item);
    free(bytes);
}

int main(void)
{
    if (!setlocale(LC_ALL, ""))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_become_json_and_back),
        cmocka_unit_test(copies_share_a_payload_and_nothing_else),
        cmocka_unit_test(malformed_shapes_are_refused),
        cmocka_unit_test(serialising_keeps_everything),
        cmocka_unit_test(damaged_serialisations_stay_in_bounds),
    };
    return cmocka_run_group_tests(tests, make_engine, free_engine);
}
