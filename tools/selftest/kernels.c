/* Checks of what a kernel may count on. cl_kernels/selftest/checks.cl has their other halves. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "bench.h"

enum {
    WORK_ITEMS = 3 * GROUP_SIZE
};

static uint32_t bits_of(float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* Their sizes alternate, so that each needs padding before it. */
void check_arguments(bench *on)
{
    uint8_t byte = 0xa7;
    uint64_t wide = 0x0123456789abcdef;
    float real = -1.5f;
    static const struct {
        uint16_t first;
        _Alignas(8) uint64_t wide;
        uint32_t spare, last;
    } whole = {11, UINT64_C(22) << 32, 0, 33};
    const uint32_t expected[] = {byte, 0x89abcdef, 0x01234567, bits_of(real), 11,
                                 22,   33,         0,          pattern(2, 0)};
    region *echoed = make_region(on, sizeof expected / sizeof *expected, 1);
    region *present = make_region(on, 1, 2);
    upload(on, echoed);
    upload(on, present);
    launch(on, "echo", (weir_grid){.groups = {1, 1, 1}, .group_size = {1, 1, 1}},
           ARGS(MEMORY_ARG(echoed), VALUE_ARG(byte), VALUE_ARG(wide), VALUE_ARG(real),
                VALUE_ARG(whole), {WEIR_ARG_MEMORY, .value = NULL}, MEMORY_ARG(present)));
    download(on, echoed);
    finish(on);
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        expect_word(on, echoed, i, expected[i]);
}

static uint32_t packed(size_t x, size_t y, size_t z)
{
    return (uint32_t)(x | y << 8 | z << 16);
}

void check_grids(bench *on)
{
    const weir_grid grid = {.groups = {3, 5, 2}, .group_size = {4, 2, 3}};
    const size_t width = 12, height = 10, depth = 6;
    region *places = make_region(on, 3 * width * height * depth, 1);
    upload(on, places);
    launch(on, "locate", grid, ARGS(MEMORY_ARG(places)));
    download(on, places);
    finish(on);
    for (size_t i = 0; i < width * height * depth; i++) {
        size_t x = i % width, y = i / width % height, z = i / width / height;
        expect_word(on, places, 3 * i, packed(x / 4, y / 2, z / 3));
        expect_word(on, places, 3 * i + 1, packed(x % 4, y % 2, z % 3));
        expect_word(on, places, 3 * i + 2, packed(width, height, depth));
    }
}

void check_local_memory(bench *on)
{
    const weir_arg room = {WEIR_ARG_LOCAL, .size = GROUP_SIZE * sizeof(uint32_t)};
    region *region = make_region(on, WORK_ITEMS, 1);
    upload(on, region);
    launch(on, "mirror", line_of(WORK_ITEMS), ARGS(MEMORY_ARG(region), room, room));
    download(on, region);
    finish(on);
    for (size_t i = 0; i < WORK_ITEMS; i++) {
        uint32_t opposite = pattern(1, i ^ (GROUP_SIZE - 1));
        expect_word(on, region, i, opposite + (opposite >> 8) + (opposite >> 16));
    }
}

void check_barriers(bench *on)
{
    region *region = make_region(on, WORK_ITEMS, 1);
    upload(on, region);
    launch(on, "accumulate", line_of(WORK_ITEMS), ARGS(MEMORY_ARG(region)));
    download(on, region);
    finish(on);
    uint32_t sum = 0;
    for (size_t i = 0; i < WORK_ITEMS; i++) {
        sum = (i % GROUP_SIZE ? sum : 0) + pattern(1, i);
        expect_word(on, region, i, sum);
    }
}

void check_atomics(bench *on)
{
    uint32_t expected[] = {0, 0, UINT32_MAX, 0, 0};
    region *words = make_region(on, 32 * GROUP_SIZE, 1), *totals = make_region(on, 5, 0);
    memcpy(totals->words, expected, sizeof expected);
    for (size_t i = 0; i < words->count; i++) {
        uint32_t word = words->words[i];
        expected[0] += word;
        expected[1]++;
        expected[2] = MIN(expected[2], word);
        expected[3] = MAX(expected[3], word);
        expected[4] |= UINT32_C(1) << (word & 31);
    }
    upload(on, words);
    upload(on, totals);
    launch(on, "contend", line_of(words->count), ARGS(MEMORY_ARG(words), MEMORY_ARG(totals)));
    download(on, totals);
    finish(on);
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        expect_word(on, totals, i, expected[i]);
}

static float number_at(size_t index)
{
    return (float)(int32_t)pattern(1, index) * 0x1p-30f;
}

/* That every device gives the same bytes rests on these three. */
void check_arithmetic(bench *on)
{
    region *numbers = make_region(on, 3 * WORK_ITEMS, 0);
    for (size_t i = 0; i < numbers->count; i++)
        numbers->words[i] = bits_of(number_at(i));
    upload(on, numbers);
    launch(on, "calculate", line_of(WORK_ITEMS), ARGS(MEMORY_ARG(numbers)));
    download(on, numbers);
    finish(on);
    for (size_t i = 0; i < numbers->count && going(on); i += 3) {
        float a = number_at(i), b = number_at(i + 1), c = number_at(i + 2);
        const uint32_t *found = &numbers->words[i];
        demand(on, found[0] == bits_of(a * b + c), "%a * %a + %a is not rounded twice", a, b, c);
        demand(on, found[1] == bits_of(fmaf(a, b, c)), "fma(%a, %a, %a) is not rounded once", a, b,
               c);
        demand(on, found[2] == bits_of((a + c) - c), "%a + %a - %a is not done in order", a, c, c);
    }
}
