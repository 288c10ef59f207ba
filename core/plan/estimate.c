/* Adding up what each step asks of the host's cores, the other devices and the bus.
 *
 * The figures are rounded from the benchmark. They need only be good to a factor of two or three,
 * since a run corrects them by measuring. */
#include "plan/estimate.h"
#include "base/machine.h"
#include "base/memory.h"
#include "host/engine.h"
#include "plan/variant.h"

/* Seconds on one core, for each pixel. */
static const double DECODE = 2e-9, ENCODE = 2.5e-9, PASS = 0.8e-9, FRAGMENT = 0.2e-9, MAP = 2e-9;
static const double OPERATION = 1 / 70e9, FILE_ACCESS = 250e-6, BUS_BYTE = 1 / 12e9;
static const double CPU_STARTUP = 0.03, OTHER_STARTUP = 0.3;
/* How many cores a compute unit is worth. */
static const double DISCRETE_UNIT = 3.5, INTEGRATED_UNIT = 0.2;

/* Seconds that one item keeps each of them busy. */
typedef struct burden {
    double core, all_cores; /* a codec has one core for an item, and a CPU device has them all */
    double devices[MAX_DEVICES];
    double bus;
} burden;

static double pixels_of(const weir_shape *shape)
{
    if (shape->payload == WEIR_IMAGE)
        return (double)shape->width * shape->height;
    return shape->payload ? (double)weir_shape_size(shape) / 4 : 0;
}

static void charge(burden *sum, const device *device, double core_seconds)
{
    if (!device) {
        sum->core += core_seconds;
    } else if (device->info.type == WEIR_CPU) {
        sum->all_cores += core_seconds / (double)usable_cores();
    } else {
        double unit = device->info.zero_copy ? INTEGRATED_UNIT : DISCRETE_UNIT;
        sum->devices[device->index] += core_seconds / (unit * MAX(device->info.compute_units, 1));
    }
}

static double kernel_cost(const step *step, double pixels)
{
    double seconds = PASS * pixels;
    for (size_t i = 0; i < step->stage_count; i++)
        seconds += (step->stages[i] == step->map ? MAP : FRAGMENT) * pixels +
                   OPERATION * step->stages[i]->operations;
    return seconds;
}

static const device *codec_device(const step *step, const weir_codec *codec)
{
    return codec && step_device_form(step, codec) ? step->place.device : NULL;
}

static bool copies(const plan *plan, const step *transfer, const weir_codec *codec)
{
    const device *from = transfer->near, *to = transfer->place.device;
    const step *sparing = sparing_step(plan, transfer);
    return ((from && !from->info.zero_copy) || (to && !to->info.zero_copy)) &&
           !(sparing && codec_device(sparing, codec));
}

static void add_step(burden *sum, const plan *plan, const step *step, const weir_codec *codec,
                     const weir_shape *shapes)
{
    const weir_shape *input = &shapes[step->inputs[0]];
    double pixels = MAX(pixels_of(input), pixels_of(&shapes[step->output]));
    if (step->kind == STEP_KERNEL)
        charge(sum, step->place.device, kernel_cost(step, pixels));
    else if (step_computes(step))
        charge(sum, step->place.device, OPERATION * step->stages[0]->operations);
    else if (step->kind == STEP_DECODE || step->kind == STEP_ENCODE)
        charge(sum, codec_device(step, codec),
               (step->kind == STEP_DECODE ? DECODE : ENCODE) * pixels);
    else if (step->kind == STEP_TRANSFER && input->payload && copies(plan, step, codec))
        sum->bus += BUS_BYTE * (double)weir_shape_size(input);
    if (step->kind == STEP_DECODE || step->kind == STEP_DRAFT)
        sum->core += FILE_ACCESS;
}

estimate plan_estimate(const plan *plan, const weir_item *item, const weir_codec *codec,
                       weir_shape *shapes)
{
    burden sum = {.core = 1e-6};
    plan_footprint(plan, item, shapes);
    for (const step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        add_step(&sum, plan, step, codec, shapes);

    double cores = sum.core / (double)usable_cores() + sum.all_cores;
    estimate found = {
        .interval = MAX(cores, sum.bus),
        .cores = cores,
        .latency = sum.core + sum.all_cores + sum.bus,
    };
    for (size_t i = 0; i < MAX_DEVICES; i++) {
        const device *device = &plan->graph->engine->devices.devices[i];
        if (plan->devices >> i & 1 && !device->is_open)
            found.startup += device->info.type == WEIR_CPU ? CPU_STARTUP : OTHER_STARTUP;
        found.interval = MAX(found.interval, sum.devices[i]);
        found.latency += sum.devices[i];
    }
    return found;
}
