/* A user's function over each pixel's neighbours, from a file. */
#include <stdlib.h>
#include <string.h>

#include "../../common/token.h"
#include "../common/group.h"
#include "../common/order_mark.h"
#include "code.h"

#include "kernel.cl.h"

enum {
    LARGEST_FILE = 1 << 20,
    CPU_TILE_WIDTH = 256,
    GPU_TILE_WIDTH = 32,
    TILE_HEIGHT = 16,
};

static const weir_param params[] = {
    {"file", WEIR_PATH, "OpenCL C that defines float4 filter(picture in)", .required = true},
    {"radius", WEIR_INT, "How far from its pixel it reads", .fallback = "1", .min = 0,
     .max = WEIR_MAX_SIDE},
    CODE_PARAMS,
    {0},
};

/* A #line directive for the top of a file, for the caller to free. */
static char *place_of(const char *path)
{
    char *place = malloc(2 * strlen(path) + sizeof "\n#line 1 \"\"\n");
    if (!place)
        return NULL;
    char *end = stpcpy(place, "\n#line 1 \"");
    for (; *path; path++) {
        if (strchr("\\\"?", *path))
            *end++ = '\\';
        *end++ = (char)((unsigned char)*path < ' ' ? ' ' : *path);
    }
    stpcpy(end, "\"\n");
    return place;
}

static bool mentions_filter(const char *text)
{
    token word = {.start = text};
    while (next_word(&word) && !token_is(&word, "filter") && word.kind != TOKEN_OPEN_COMMENT)
        continue;
    return word.length;
}

static weir_status add_file(weir_stage *stage, char *text, size_t size, weir_error *error)
{
    const char *path = weir_key_text(stage, "file");
    if (strlen(text) < size)
        return weir_key_error(stage, "file", error, "cannot read %s: save it as UTF-8 text", path);
    text += order_mark_size(text, size);
    unify_line_endings(text);
    if (!mentions_filter(text))
        return weir_key_error(stage, "file", error, "needs %s to define float4 filter(picture in)",
                              path);
    char *place = place_of(path);
    bool framed =
        place && weir_stage_add_source(stage,
                                       "#define TILE_WIDTH (CPU ? %d : %d)\n"
                                       "#define TILE_HEIGHT %d\n%s",
                                       CPU_TILE_WIDTH, GPU_TILE_WIDTH, TILE_HEIGHT, kernel_cl);
    weir_status status = framed ? add_user_code(stage, &(user_code){text, place, true}, error)
                                : weir_no_memory(error);
    free(place);
    return status;
}

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    size_t size;
    char *text = weir_key_file(stage, "file", LARGEST_FILE, &size, error);
    weir_status status = text ? add_file(stage, text, size, error) : error->status;
    free(text);
    return status;
}

static weir_status shape(const weir_stage *stage, const weir_item *item, const weir_shape *inputs,
                         weir_shape *output, weir_error *error)
{
    (void)item, (void)inputs, (void)error;
    choose_channels(stage, output);
    return WEIR_OK;
}

static void halo(const weir_stage *stage, const weir_query *query, weir_region *region)
{
    (void)query;
    int32_t radius = (int32_t)weir_key_int(stage, "radius");
    *region = (weir_region){region->left - radius, region->top - radius, region->right + radius,
                            region->bottom + radius};
}

static weir_status enqueue(weir_work *work)
{
    uint32_t width = weir_work_device(work)->type == WEIR_CPU ? CPU_TILE_WIDTH : GPU_TILE_WIDTH;
    weir_grid grid = weir_work_tiles(work, WEIR_OUTPUT, width, TILE_HEIGHT, group_size(work));
    return weir_work_launch(work, "map", &grid, WEIR_NO_ARGS);
}

static const weir_form forms[] = {
    {.source = kernel_cl, .enqueue = enqueue, .fuses_load = true, .fuses_store = true},
    {0},
};

static const char *const failures[] = {
    "the kernel reads further from its pixel than its radius; raise the key \"radius\"", NULL};

const weir_operator weir_kernel = {
    .size = sizeof(weir_operator),
    .name = "kernel",
    .help =
        "Run your own function over each pixel's neighbours\n"
        "The file defines `float4 filter(picture in)`, which returns red, green, blue and alpha "
        "from 0 to 1. `at(in, dx, dy)` reads a neighbour, with edges replicated; reading beyond "
        "`radius` fails the item. `channels` is as for `pixel`. docs/kernels.md is the manual.",
    .params = WEIR_PARAMS(params),
    .map = {.forms = WEIR_FORMS(forms), .shape = shape, .failures = failures, .halo = halo},
    .prepare = prepare,
};
