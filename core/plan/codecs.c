/* What the plan decides about decoding and encoding: where, and how small. */
#include "base/memory.h"
#include "base/text.h"
#include "plan/plan.h"

weir_side stage_codec_side(const weir_stage *stage)
{
    const weir_operator *op = operator_of(stage);
    weir_decoding decoding = {.size = sizeof decoding};
    weir_encoding encoding = {.size = sizeof encoding};
    weir_error ignored;
    weir_side side = WEIR_SIDE_HOST;
    if (op->source.decoding && op->source.decoding(stage, &decoding))
        side = decoding.side;
    if (op->sink.encoding && op->sink.encoding(stage, NULL, &encoding, &ignored) == WEIR_OK)
        side = encoding.side;
    const char *device = weir_key_text(stage, "device");
    return side == WEIR_SIDE_AUTO && device && same_name(device, "host") ? WEIR_SIDE_HOST : side;
}

const char *codec_key(const weir_stage *stage)
{
    return stage->op->role == ROLE_SOURCE ? "decoder" : "encoder";
}

weir_side plan_codec_side(const plan *plan, const weir_stage *stage)
{
    weir_side side = stage_codec_side(stage);
    if (side != WEIR_SIDE_AUTO)
        return side;
    const char *chosen = plan_setting(plan, stage, codec_key(stage))->text;
    if (plan->role == PLAN_HOST_CODECS || (chosen && same_name(chosen, "host")))
        return WEIR_SIDE_HOST;
    return chosen && same_name(chosen, "device") ? WEIR_SIDE_DEVICE : WEIR_SIDE_AUTO;
}

weir_enqueue step_device_form(const step *step, const weir_codec *codec)
{
    const device *device = step->place.device;
    if (!device || !(step->side == WEIR_SIDE_DEVICE || (codec->faster_devices & device->info.type)))
        return NULL;
    return step->kind == STEP_DECODE ? codec->device_decode : codec->device_encode;
}

const step *decode_step(const plan *plan, size_t source)
{
    for (const step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        if (step->kind == STEP_DECODE && step->inputs[0] == source)
            return step;
    return NULL;
}

/* Such a stage has no say in a reduced decode, so that adding one changes no picture. */
static bool is_transparent(const weir_stage *stage)
{
    return operator_of(stage)->ports.fields_only || is_contract(stage);
}

/* Whether a port gets the pixels just as the source decoded them. */
static bool is_fed_by(const weir_stage *stage, size_t port, const weir_stage *source)
{
    const weir_stage *from = stage->inputs[port];
    while (from->op->role == ROLE_MAP && (is_transparent(from) || operator_of(from)->map.passes))
        from = from->inputs[0];
    return from == source && !is_transparent(stage);
}

/* This goes by the graph alone, so that no plan changes the picture. */
bool step_may_shrink(const step *step)
{
    const weir_stage *source = step->stages[0];
    const graph *graph = source->graph;
    bool asked = false;
    for (size_t i = source->index; i < graph->stage_count && step->decoding.shrink; i++) {
        const weir_stage *stage = graph->stages[i];
        for (size_t port = 0; port < stage->op->port_count; port++) {
            if (!is_fed_by(stage, port, source))
                continue;
            if (!operator_of(stage)->map.needs)
                return false;
            asked = true;
        }
    }
    return asked;
}

/* Twice what is needed leaves the consumer's own filter something to work with. */
static uint32_t limit_reduction(const weir_stage *stage, const weir_query *query,
                                uint32_t reduction)
{
    const weir_shape *full = query->input;
    uint32_t width = full->width, height = full->height;
    operator_of(stage)->map.needs(stage, query, &width, &height);
    while (reduction > 1 && (full->width / reduction < 2 * (uint64_t)width ||
                             full->height / reduction < 2 * (uint64_t)height))
        reduction /= 2;
    return reduction;
}

weir_shape step_decoded_shape(const step *step, const weir_item *file, const weir_header *header)
{
    weir_shape full = header->shape;
    if (header->max_reduction < 2 || !step_may_shrink(step))
        return full;
    const weir_stage *source = step->stages[0];
    const graph *graph = source->graph;
    uint32_t reduction = header->max_reduction;
    for (size_t i = source->index; i < graph->stage_count; i++) {
        const weir_stage *stage = graph->stages[i];
        for (size_t port = 0; port < stage->op->port_count; port++)
            if (is_fed_by(stage, port, source))
                reduction = limit_reduction(
                    stage, &(weir_query){sizeof(weir_query), port, file, &full, NULL}, reduction);
    }
    weir_shape reduced = full;
    reduced.width = (uint32_t)divide_up(full.width, reduction);
    reduced.height = (uint32_t)divide_up(full.height, reduction);
    reduced.reduction = reduction;
    reduced.original_width = full.width;
    reduced.original_height = full.height;
    reduced.original_left = header->from_right ? reduced.width * reduction - full.width : 0;
    reduced.original_top = header->from_bottom ? reduced.height * reduction - full.height : 0;
    return reduction > 1 ? reduced : full;
}

/* Within the image, and empty if it is wholly outside. */
static weir_region part_read_by(const weir_stage *stage, size_t port, const weir_item *image)
{
    const weir_shape *shape = weir_item_shape(image);
    int32_t width = (int32_t)shape->width, height = (int32_t)shape->height;
    weir_region part = {0, 0, width, height};
    if (stage->op->role == ROLE_MAP && operator_of(stage)->map.reads)
        operator_of(stage)->map.reads(
            stage, &(weir_query){sizeof(weir_query), port, image, shape, NULL}, &part);
    return (weir_region){MAX(part.left, 0), MAX(part.top, 0), MIN(part.right, width),
                         MIN(part.bottom, height)};
}

/* Only a direct consumer is asked, since a stage between may change what the answer goes by. */
weir_region step_decoded_part(const step *step, const weir_item *image)
{
    const weir_stage *source = step->stages[0];
    const graph *graph = source->graph;
    weir_region all = {INT32_MAX, INT32_MAX, 0, 0};
    for (size_t i = source->index; i < graph->stage_count; i++) {
        const weir_stage *stage = graph->stages[i];
        for (size_t port = 0; port < stage->op->port_count; port++) {
            if (stage->inputs[port] != source)
                continue;
            weir_region part = part_read_by(stage, port, image);
            all = (weir_region){MIN(all.left, part.left), MIN(all.top, part.top),
                                MAX(all.right, part.right), MAX(all.bottom, part.bottom)};
        }
    }
    return all.left < all.right && all.top < all.bottom ? all : (weir_region){0};
}
