/* Failing the items that break a condition. The engine puts this operator beside any stage that has
 * `require` or `ensure`, under that stage's name. */
#include "../common/halo.h"
#include "condition.h"
#include "sums.h"

#include "sums.cl.h"

enum {
    CLAUSES = 2
};

static const char *const keys[CLAUSES] = {"require", "ensure"};

static weir_status prepare(weir_stage *stage, weir_error *error)
{
    condition *clauses = weir_stage_state(stage);
    const char *of_pixels = NULL;
    for (size_t i = 0; i < CLAUSES; i++) {
        if (weir_key_given(stage, keys[i]) &&
            condition_parse(&clauses[i], stage, keys[i], error) != WEIR_OK)
            return error->status;
        of_pixels = clauses[i].uses_pixels ? keys[i] : of_pixels;
    }
    if (weir_stage_set_payload(stage, of_pixels ? WEIR_IMAGE : WEIR_NOTHING))
        return WEIR_OK;
    return weir_key_error(stage, of_pixels, error, "%s asks for pixels where there is no image",
                          of_pixels);
}

static void release(weir_stage *stage)
{
    condition *clauses = weir_stage_state(stage);
    for (size_t i = 0; i < CLAUSES; i++)
        condition_free(&clauses[i]);
}

static weir_status judge(const weir_stage *stage, const weir_item *item, const weir_value *pixels,
                         weir_error *error)
{
    const condition *clauses = weir_stage_state(stage);
    for (const condition *clause = clauses; clause < clauses + CLAUSES; clause++) {
        bool holds = true;
        if (clause->root && condition_test(clause, item, pixels, &holds, error) != WEIR_OK)
            return WEIR_FAILED;
        if (!holds)
            return condition_blame(clause, item, pixels, "the contract is broken", error);
    }
    return WEIR_OK;
}

static weir_status process(weir_stage *stage, const weir_item *const *inputs, weir_emitter *out,
                           weir_error *error)
{
    weir_status status = judge(stage, inputs[0], NULL, error);
    return status == WEIR_OK ? weir_emit(out, weir_item_copy(inputs[0]), error) : status;
}

static weir_value *describe_range(range range)
{
    weir_value *record = weir_record();
    if (weir_record_set(record, "min", weir_real(range.min)) &&
        weir_record_set(record, "max", weir_real(range.max)) &&
        weir_record_set(record, "mean", weir_real(range.mean)))
        return record;
    weir_value_free(record);
    return NULL;
}

static bool judge_pixels(weir_work *work, size_t index, const sums *sums)
{
    static const char *const names[] = {"red", "green", "blue"};
    const weir_shape *shape = &sums->shape;
    range opaque = {255, 255, 255};
    weir_value *pixels = describe_range(color_range(sums));
    bool built = weir_record_set(
        pixels, "alpha",
        describe_range(shape->channels % 2 ? opaque : channel_range(sums, shape->channels - 1)));
    for (size_t c = 0; c < 3 && built; c++)
        built = weir_record_set(pixels, names[c],
                                describe_range(channel_range(sums, shape->channels < 3 ? 0 : c)));
    weir_error error;
    if (built && judge(weir_work_stage(work), weir_work_input(work, index, 0), pixels, &error))
        weir_work_fail(work, index, "%s", error.message);
    weir_value_free(pixels);
    return built;
}

static weir_status enqueue(weir_work *work)
{
    return sums_gather(work, "ranges", 0, judge_pixels);
}

static const weir_form forms[] = {{.source = sums_cl, .enqueue = enqueue}, {0}};

const weir_operator weir_contract = {
    .size = sizeof(weir_operator),
    .name = "contract",
    .help = "Do nothing but check require and ensure, which any stage takes\n"
            "An item that breaks one fails. Besides what filter knows, they can ask for "
            "pixels.min, pixels.max and pixels.mean, or for those of one channel, as in "
            "pixels.alpha.min, on the scale of 0 to 255. Only that runs on a device.",
    .ports = {.takes = {WEIR_ANY}},
    .map = {.forms = WEIR_FORMS(forms), .process = process, .passes = true, .halo = no_halo},
    .state_size = CLAUSES * sizeof(condition),
    .prepare = prepare,
    .release = release,
};
