/* A look from a .cube file. */
#include <stdlib.h>

#include <weir/operator.h>

#include "cube.h"
#include "lookup.cl.h"
#include "lut.cl.h"

static const weir_param params[] = {
    {"file", WEIR_PATH, "A .cube file", .required = true},
    {"interpolation", WEIR_CHOICE, "Within a 3D table", .choices = "tetrahedral,trilinear"},
    {"amount", WEIR_FLOAT, "How far to go from the original to the table's colour", .fallback = "1",
     .min = 0, .max = 1},
    {0},
};

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    size_t length, floats;
    char *text = weir_key_file(stage, "file", CUBE_LARGEST_FILE, &length, error);
    cube *table =
        text ? cube_parse(weir_key_text(stage, "file"), text, length, &floats, error) : NULL;
    free(text);
    if (!table)
        return error->status;
    bool set = weir_stage_set_table(stage, (const float *)table, floats);
    free(table);
    return set ? WEIR_OK : weir_no_memory(error);
}

const weir_operator weir_lut = {
    .size = sizeof(weir_operator),
    .name = "lut",
    .help = "Look the colours up in a .cube file\n"
            "The file has a 1D table of up to 65,536 entries, a 3D table of up to 144 a side, or "
            "both, as DaVinci Resolve writes them, and then the 1D table comes first. It may be "
            "128 MiB long. DOMAIN_MIN and DOMAIN_MAX, or LUT_1D_INPUT_RANGE and "
            "LUT_3D_INPUT_RANGE, say which values a table spans, with white at 1; those beyond "
            "take its edge. Gray becomes RGB, and alpha is left alone.",
    .params = WEIR_PARAMS(params),
    .pointwise = {.source = lookup_cl lut_cl, .channels = WEIR_RGB},
    .prepare = prepare,
};
