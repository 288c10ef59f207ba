/* Slabs, on a system that claims to have pages of 64 KiB. */
#include <sys/mman.h>
#include <unistd.h>

#include "host/pages.h"
#include "unit.h"

enum {
    LARGE_PAGE = 64 << 10,
    SIZE = 3 << 20,
    COUNT = 24, /* of that size, which take three slabs */
};

int getpagesize(void)
{
    return LARGE_PAGE;
}

static bool is_mapped(void *start)
{
    return msync(start, 1, MS_ASYNC) == 0;
}

static void no_two_cuts_share_a_page(void **state)
{
    (void)state;
    slab slab = {0};
    char *first = pages_take(&slab, 4096), *second = pages_take(&slab, LARGE_PAGE + 4096);
    char *third = pages_take(&slab, 4096);
    assert_int_equal(second - first, LARGE_PAGE);
    assert_int_equal(third - second, 2 * LARGE_PAGE);
}

static void a_release_spares_the_neighbours(void **state)
{
    (void)state;
    slab slab = {0};
    char *cuts[COUNT];
    for (int i = 0; i < COUNT; i++)
        cuts[i] = memset(pages_take(&slab, SIZE), i, SIZE);
    char *rest = slab.rest;
    slab_release(&slab);
    assert_false(is_mapped(rest));
    for (int i = 0; i < COUNT; i += 2) {
        pages_release(cuts[i], SIZE);
        assert_false(is_mapped(cuts[i]));
    }
    for (int i = 1; i < COUNT; i += 2)
        assert_true(cuts[i][0] == i && cuts[i][SIZE - 1] == i);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_two_cuts_share_a_page),
        cmocka_unit_test(a_release_spares_the_neighbours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
