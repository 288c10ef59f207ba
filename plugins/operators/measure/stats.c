/* An image's size, brightness, contrast and sharpness, as fields. */
#include <math.h>

#include "sums.h"

#include "sums.cl.h"

static const weir_param params[] = {
    {"bins", WEIR_INT, "Of the histogram; 0 for none", .fallback = "16", .min = 0,
     .max = MOST_BINS},
    {0},
};

/* Four decimals tell any two 16-bit levels apart, and keep a report readable. */
static weir_value *measure(double value)
{
    return weir_real(round(value * 1e4) / 1e4 + 0.0);
}

static weir_value *channel_mean(const sums *sums, size_t channel)
{
    return measure(mean_of(sums, channel));
}

static weir_value *deviation(const sums *sums, size_t quantity)
{
    return measure(sqrt(variance_of(sums, quantity)));
}

static weir_value *bin_count(const sums *sums, size_t bin)
{
    return weir_int((int64_t)sums->histogram[bin]);
}

static weir_value *list_of(weir_value *(*element)(const sums *, size_t), const sums *sums,
                           size_t count)
{
    weir_value *list = weir_list();
    for (size_t i = 0; i < count; i++) {
        if (!weir_list_add(list, element(sums, i))) {
            weir_value_free(list);
            return NULL;
        }
    }
    return list;
}

static bool attach_fields(weir_work *work, size_t index, const sums *sums)
{
    weir_item *item = weir_work_output(work, index);
    const weir_shape *shape = &sums->shape;
    size_t bins = (size_t)weir_key_int(weir_work_stage(work), "bins");
    range colors = color_range(sums);
    return weir_item_set_field(item, "width", weir_int(shape->width)) &&
           weir_item_set_field(item, "height", weir_int(shape->height)) &&
           weir_item_set_field(item, "channels", weir_int(shape->channels)) &&
           weir_item_set_field(item, "mean", measure(mean_of(sums, LUMA))) &&
           weir_item_set_field(item, "deviation", deviation(sums, LUMA)) &&
           weir_item_set_field(item, "sharpness", measure(variance_of(sums, LAPLACIAN))) &&
           weir_item_set_field(item, "min", measure(colors.min)) &&
           weir_item_set_field(item, "max", measure(colors.max)) &&
           weir_item_set_field(item, "means", list_of(channel_mean, sums, shape->channels)) &&
           weir_item_set_field(item, "deviations", list_of(deviation, sums, shape->channels)) &&
           (!bins || weir_item_set_field(item, "histogram", list_of(bin_count, sums, bins)));
}

static weir_status enqueue(weir_work *work)
{
    uint32_t bins = (uint32_t)weir_key_int(weir_work_stage(work), "bins");
    return sums_gather(work, "statistics", bins, attach_fields);
}

static void halo(const weir_stage *stage, const weir_query *query, weir_region *region)
{
    (void)stage, (void)query;
    region->top--;
    region->bottom++;
}

static const weir_form forms[] = {{.source = sums_cl, .enqueue = enqueue}, {0}};

const weir_operator weir_stats = {
    .size = sizeof(weir_operator),
    .name = "stats",
    .help = "Attach the size, mean, deviation, sharpness and histogram as fields\n"
            "The fields are width, height and channels; mean, deviation, sharpness and histogram, "
            "of luma (.299 R + .587 G + .114 B, rounded to the sample type); min and max, of all "
            "channels but alpha; and the lists means and deviations, one for each channel. All are "
            "on the scale of 0 to 255, whatever the sample type. Sharpness is the variance of the "
            "4-neighbour Laplacian, with edges mirrored. Transparent pixels count like any other. "
            "Float is summed in "
            "steps of 1/65535, from -16 to 16.",
    .params = WEIR_PARAMS(params),
    .map = {.forms = WEIR_FORMS(forms), .passes = true, .halo = halo},
};
