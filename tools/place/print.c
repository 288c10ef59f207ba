/* A report for people. */
#include <math.h>
#include <stdlib.h>

#include "../common/terminal.h"
#include "quantity.h"
#include "report.h"

/* Below this share of its cores, a run on the CPU was held back by something else. */
static const double well_used = 0.85;

static bool has_number(const weir_value *record, const char *path)
{
    return weir_type_of(weir_value_at(record, path)) != WEIR_VALUE_NULL;
}

/* Blank if it is null. */
static void add_amount(table *table, const weir_value *record, const char *path,
                       shown (*show)(double))
{
    table_add(table, "%s", has_number(record, path) ? show(number_at(record, path)).text : "");
}

static bool is_fused(const weir_value *stage)
{
    return weir_as_bool(weir_record_get(stage, "fused"));
}

/* Fused stages make one row. Gives the place of the first stage after them. */
static size_t add_kernel(table *table, const weir_value *stages, size_t first)
{
    const weir_value *last;
    double core_seconds = 0, gpu_seconds = 0;
    char *names = NULL;
    size_t next = first;
    do {
        last = weir_list_get(stages, next++);
        core_seconds += number_at(last, "core_seconds");
        gpu_seconds += number_at(last, "gpu_seconds");
        if (next - first <= 2 || !is_fused(weir_list_get(stages, next)))
            append_text(&names, "%s%s", names ? " + " : "", text_at(last, "name"));
        else if (next - first == 3)
            append_text(&names, " + ...");
    } while (is_fused(weir_list_get(stages, next)));
    table_add(table, "%s", names);
    table_add(table, "%s", text_at(last, "site"));
    table_add(table, "%s", text_at(last, "device"));
    table_add(table, "%s", show_duration(core_seconds).text);
    table_add(table, "%s", gpu_seconds > 0 ? show_duration(gpu_seconds).text : "");
    add_amount(table, last, "items", show_number);
    add_amount(table, last, "bytes", show_bytes);
    free(names);
    return next;
}

static void print_stages(const weir_value *stages)
{
    table table = {0};
    table_start(&table, "Stage\tSite\tOn\tCore time\tGPU time\tItems\tBytes");
    for (size_t i = 0; i < weir_count_of(stages);)
        i = add_kernel(&table, stages, i);
    table_finish(&table);
}

static void add_units(table *table, const weir_value *site, const char *whole, const char *busy)
{
    if (number_at(site, whole) > 0)
        table_add(table, "%.0f (%s busy)", number_at(site, whole),
                  show_number(number_at(site, busy)).text);
    else
        table_add(table, "0");
}

static void print_sites(const weir_value *sites)
{
    table table = {0};
    table_start(&table, "Site\tCores\tGPUs\tCores to a GPU\tCost");
    const weir_value *site;
    for (size_t i = 0; (site = weir_list_get(sites, i)); i++) {
        table_add(&table, "%s", text_at(site, "name"));
        add_units(&table, site, "cores", "busy_cores");
        add_units(&table, site, "gpus", "busy_gpus");
        add_amount(&table, site, "cores_to_a_gpu", show_number);
        add_amount(&table, site, "cost", show_number);
    }
    table_finish(&table);
}

static void print_links(const weir_value *links)
{
    table table = {0};
    table_start(&table, "Link\tTraffic\tBandwidth\tCost\tCarries");
    const weir_value *link, *cargo;
    for (size_t i = 0; (link = weir_list_get(links, i)); i++) {
        char *carries = NULL;
        for (size_t c = 0; (cargo = weir_list_get(weir_record_get(link, "carries"), c)); c++)
            append_text(&carries, "%s%s of [%s]", c ? ", " : "", text_at(cargo, "what"),
                        text_at(cargo, "stage"));
        table_add(&table, "%s -> %s", text_at(link, "from"), text_at(link, "to"));
        add_amount(&table, link, "bytes_a_second", show_bandwidth);
        add_amount(&table, link, "bandwidth", show_bandwidth);
        add_amount(&table, link, "cost", show_number);
        table_add(&table, "%s", carries ? carries : "");
        free(carries);
    }
    table_finish(&table);
}

static void print_plan(const char *title, const weir_value *plan)
{
    double rate = rounded(number_at(plan, "rate"), floor);
    printf("The %s plan for %s input%s a second costs %s an hour and has a latency of %s.\n", title,
           show_number(rate).text, rate == 1 ? "" : "s", show_number(number_at(plan, "cost")).text,
           show_duration(number_at(plan, "latency")).text);
    if (has_number(plan, "capacity")) {
        printf("It can take %s a second, limited by ",
               show_number(rounded(number_at(plan, "capacity"), floor)).text);
        print_escaped(stdout, text_at(plan, "bottleneck"), false);
        puts(".");
    }
    if (!weir_as_bool(weir_record_get(plan, "proven")))
        puts("The search ran out of time, so there may be a better one.");
    print_stages(weir_record_get(plan, "stages"));
    print_sites(weir_record_get(plan, "sites"));
    print_links(weir_record_get(plan, "links"));
}

static void add_comparison(table *table, double predicted, double measured, shown (*show)(double))
{
    table_add(table, "%s", show(predicted).text);
    table_add(table, "%s", show(measured).text);
    if (predicted > 0)
        table_add(table, "%+ld%%", lround(100 * (measured / predicted - 1)));
    else
        table_add(table, "%s", "");
}

static void print_comparisons(const weir_value *verified, const weir_value *links)
{
    table table = {0};
    table_start(&table, "\tPredicted\tMeasured\tDifference");
    table_add(&table, "Inputs a second");
    add_comparison(&table, number_at(verified, "rate.predicted"),
                   number_at(verified, "rate.measured"), show_number);
    table_add(&table, "Core time an input");
    add_comparison(&table, number_at(verified, "core_seconds.predicted"),
                   number_at(verified, "core_seconds.measured"), show_duration);
    const weir_value *link;
    for (size_t i = 0; (link = weir_list_get(links, i)); i++) {
        table_add(&table, "%s -> %s", text_at(link, "from"), text_at(link, "to"));
        add_comparison(&table, number_at(link, "bytes_a_second"),
                       number_at(link, "measured_bytes_a_second"), show_bandwidth);
    }
    table_finish(&table);
}

static void print_verification(const weir_value *verified, const weir_value *links)
{
    double cores = number_at(verified, "cores"), planned = number_at(verified, "planned_cores");
    const char *gpu = text_at(verified, "gpu");
    printf("\nAll the stages were run on this machine, on %.0f core%s", cores,
           cores > 1 ? "s" : "");
    if (cores < planned)
        printf(" (the plan has %.0f)", planned);
    printf("%s%s.\n", gpu ? " and " : "", gpu ? gpu : "");
    print_comparisons(verified, links);
    double used =
        number_at(verified, "rate.measured") * number_at(verified, "core_seconds.measured");
    if (!gpu && used < well_used * cores)
        printf("\nThe run kept only %s of a core busy for each that it had: other programs took "
               "the rest,\nor it waited for a disk or for a stage that works in order.\n",
               show_number(used / cores).text);
}

void report_print(const weir_value *report)
{
    const weir_value *plan = weir_record_get(report, "plan");
    if (plan)
        print_plan(text_at(report, "goal"), plan);
    if (weir_record_get(report, "nearest"))
        print_plan("nearest", weir_record_get(report, "nearest"));
    if (weir_record_get(report, "verified"))
        print_verification(weir_record_get(report, "verified"), weir_record_get(plan, "links"));
}
