/* The INI reader, numbers and suggestions, from inside the library. */
#include <locale.h>

#include "base/number.h"
#include "base/text.h"
#include "pipeline/document.h"
#include "unit.h"

static weir_status parse(document *parsed, const char *ini)
{
    *parsed = (document){.name = strdup("t.ini")};
    return ini_parse(parsed, ini, strlen(ini), &error);
}

static void values_are_read_as_written(void **state)
{
    static const char *const cases[][2] = {
        {"k = plain words ", "plain words"},
        {"\t  K=1", "1"},
        {"k =", ""},
        {"k = a # comment", "a"},
        {"k = a ; comment", "a"},
        {"k = a #", "a"},
        {"k = # comment", ""},
        {"k = #ff0000", "#ff0000"},
        {"k = a#b; c ;d", "a#b; c ;d"},
        {"k = \" a # b \" # comment", " a # b "},
        {"k = 'C:\\new\\\"x\"'", "C:\\new\\\"x\""},
        {"k = \"a # b\" == c # comment", "\"a # b\" == c"},
        {"k = a = b", "a = b"},
        {"k = \"|\"", "|"},
        {"k = | # comment\n  #define A\n\n    b; # kept\n\nnext = 1",
         "  #define A\n\n    b; # kept\n"},
        {"  k = |\r\n\t[not a stage]\r\n  next = 1", "\t[not a stage]\n"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        document parsed;
        char *ini = format_string("; about\n[ Stage ] # comment\n%s", cases[i][0]);
        assert_ok(parse(&parsed, ini));
        assert_int_equal(parsed.section_count, 1);
        const entry *found = section_find(document_find(&parsed, "STAGE"), "k");
        assert_string_equal(found->value, cases[i][1]);
        assert_int_equal(found->line, 3);
        document_free(&parsed);
        free(ini);
    }
}

static void long_lines_and_names_stay_whole(void **state)
{
    (void)state;
    document parsed;
    char *ini = format_string("[%0300d]\nk = %0100000d\n", 1, 2);
    assert_ok(parse(&parsed, ini));
    assert_int_equal(strlen(parsed.sections[0].name), 300);
    assert_int_equal(strlen(parsed.sections[0].entries[0].value), 100000);
    document_free(&parsed);
    free(ini);
}

static void syntax_errors_give_their_line(void **state)
{
    static const char *const cases[][2] = {
        {"k = 1", "t.ini:1: \"k\" comes before any [stage]"},
        {"[a]\r\n\r\n[b", "t.ini:3: \"[b\" has no closing ]"},
        {"[a]\rwidth 4", "t.ini:2: expected [stage] or key = value"},
        {"[a] k = 1", "t.ini:1: \"k = 1\" follows the ]"},
        {"[]", "t.ini:1: a stage needs a name"},
        {"[a]\nk = |\n  x\n  y\nK = 2", "t.ini:5: \"K\" in [a] is a duplicate of line 2"},
        {"[a]\n[A]", "t.ini:2: [A] is a duplicate of line 1"},
        {"[a]\nk = \"open", "t.ini:2: the value of \"k\" has no closing quote"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        document parsed;
        assert_error(parse(&parsed, cases[i][0]), WEIR_INVALID, cases[i][1]);
        document_free(&parsed);
    }
}

static void numbers_are_whole_and_decimal(void **state)
{
    static const char *const not_numbers[] = {"",    "1,5",   "1.5x", "nan",
                                              "inf", "1e999", "0x10", " 1"};
    (void)state;
    double real;
    int64_t integer;
    assert_true(weir_parse_real("-1.5e2", &real) && real == -150);
    assert_true(parse_int("010", &integer) && integer == 10);
    assert_false(parse_int("9223372036854775808", &integer));
    for (size_t i = 0; i < sizeof not_numbers / sizeof *not_numbers; i++)
        assert_false(weir_parse_real(not_numbers[i], &real) || parse_int(not_numbers[i], &integer));
    assert_string_equal(format_real(0.1).digits, "0.1");
    assert_string_equal(format_real(0.1 + 0.2).digits, "0.30000000000000004");

    uint64_t bytes;
    assert_true(weir_parse_size("1.5 KiB", &bytes) && bytes == 1536);
    assert_true(weir_parse_size("2g", &bytes) && bytes == UINT64_C(2) << 30);
    assert_false(weir_parse_size("-1M", &bytes) || weir_parse_size("1Q", &bytes));
}

static void colours_have_names_and_three_lengths(void **state)
{
    (void)state;
    int64_t color;
    assert_true(parse_color("Yellow", &color) && color == 0xffff00ff);
    assert_true(parse_color("#f80", &color) && color == 0xff8800ff);
    assert_true(parse_color("102030", &color) && color == 0x102030ff);
    assert_true(parse_color("#10203040", &color) && color == 0x10203040);
    assert_false(parse_color("255", &color) || parse_color("#12345", &color) ||
                 parse_color("#-12345", &color) || parse_color("", &color));
}

static void only_near_names_are_suggested(void **state)
{
    (void)state;
    suggestion near = {.typo = "WIDHT"}, far = {.typo = "banana"};
    for (const char *const *name = (const char *[]){"height", "width", "fit", NULL}; *name;
         name++) {
        suggest(&near, *name, strlen(*name));
        suggest(&far, *name, strlen(*name));
    }
    assert_string_equal(suggestion_hint(&near), "; did you mean \"width\"?");
    assert_string_equal(suggestion_hint(&far), "");
}

int main(void)
{
    if (!setlocale(LC_ALL, ""))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_read_as_written),
        cmocka_unit_test(long_lines_and_names_stay_whole),
        cmocka_unit_test(syntax_errors_give_their_line),
        cmocka_unit_test(numbers_are_whole_and_decimal),
        cmocka_unit_test(colours_have_names_and_three_lengths),
        cmocka_unit_test(only_near_names_are_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
