/* The lightest value near each pixel, by the kernel in new_map.cl. */
#include <weir/operator.h>

#include "new_map.cl.h"

static const weir_param params[] = {
    {"radius", WEIR_INT, "How far to look, in pixels", .fallback = "1", .min = 1, .max = 16},
    {0},
};

/* What a part of the output needs of the input, so that a huge image can go in strips. */
static void halo(const weir_stage *stage, const weir_query *query, weir_region *region)
{
    (void)query;
    int32_t radius = (int32_t)weir_key_int(stage, "radius");
    region->left -= radius;
    region->top -= radius;
    region->right += radius;
    region->bottom += radius;
}

/* Every pixel goes through store(), so the pointwise stages that follow can be fused in. */
static const weir_form forms[] = {
    {.source = new_map_cl, .fuses_store = true},
    {0},
};

static const weir_operator descriptor = {
    .size = sizeof(weir_operator),
    .name = "new_map",
    .help = "Spread the light parts of the image",
    .params = WEIR_PARAMS(params),
    .map = {.forms = WEIR_FORMS(forms), .halo = halo},
};

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&descriptor));
