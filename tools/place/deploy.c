/* A plan as a file for weir run --hosts. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "../common/files.h"
#include "report.h"

static const char first_line[] = "# Written by weir place, for weir run --hosts.\n";

weir_status hosts_may_replace(const char *path, weir_error *error)
{
    char line[sizeof first_line];
    struct stat status;
    if (stat(path, &status) != 0)
        return WEIR_OK;
    FILE *file = S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    bool ours = file && (!fgets(line, sizeof line, file) || strcmp(line, first_line) == 0);
    if (file)
        fclose(file);
    return ours
               ? WEIR_OK
               : weir_fail(error, WEIR_INVALID,
                           "--save-hosts would overwrite %s, which weir place did not write", path);
}

static bool has_flag(const stage *stage, const char *name)
{
    return weir_as_bool(weir_record_get(stage->outline, name));
}

/* Rank 0 has every file, and the stages that cannot travel. This is where the plan has those. */
static size_t planned_site_at_home(const problem *problem, const plan *plan, size_t index,
                                   size_t home)
{
    const stage *stage = &problem->workload->stages[index];
    size_t site = site_of(plan->places[problem->task_of[index]]);
    size_t end = problem->sites->pins[index].end;
    if (!has_flag(stage, "travels") && site != home)
        return site;
    return end != NONE ? end : stage->sink ? site : home;
}

static weir_status add_host(char **text, const problem *problem, const plan *plan, size_t index,
                            weir_error *error)
{
    const site *site = &problem->sites->sites[index];
    if (strpbrk(site->name, "#;\"'|") || (site->address && strpbrk(site->address, "#;\"'|\n")))
        return weir_fail(error, WEIR_INVALID,
                         "[%s] needs a plainer name or address for --save-hosts", site->name);
    append_text(text, "\n[%s]\n", site->name);
    if (site->address)
        append_text(text, "address = %s\n", site->address);
    append_text(text, "devices = %lld\n", (long long)plan->units[place_at(index, ON_GPU)]);
    return WEIR_OK;
}

static weir_status compose(char **text, const problem *problem, const plan *plan, weir_error *error)
{
    const sites *sites = problem->sites;
    size_t home = sites->pins[0].end;
    TRY(add_host(text, problem, plan, home, error));
    for (size_t site = 0; site < sites->count; site++) {
        bool is_used = false;
        for (size_t i = 0; i < problem->workload->count; i++)
            is_used |= site_of(plan->places[problem->task_of[i]]) == site &&
                       has_flag(&problem->workload->stages[i], "travels");
        if (is_used && site != home)
            TRY(add_host(text, problem, plan, site, error));
    }
    append_text(text, "\n[pin]\n");
    for (size_t i = 0; i < problem->workload->count; i++) {
        const stage *stage = &problem->workload->stages[i];
        size_t place = plan->places[problem->task_of[i]];
        size_t planned = planned_site_at_home(problem, plan, i, home);
        if (has_flag(stage, "travels") && has_flag(stage, "owns_rank"))
            note("[%s] has a key rank of its own, and so will run where its input does",
                 stage->name);
        else if (has_flag(stage, "travels") && !has_flag(stage, "implied"))
            append_text(text, "%s = %s %s\n", stage->name, site_name(problem, place),
                        kind_name(kind_of(place)));
        if (planned != home)
            note("on these hosts, %s[%s] will be at %s, and not at %s as planned",
                 has_flag(stage, "travels") ? "the files of " : "", stage->name,
                 sites->sites[home].name, sites->sites[planned].name);
    }
    return WEIR_OK;
}

static void print_text(FILE *file, const void *text)
{
    fputs(text, file);
}

weir_status hosts_save(const problem *problem, const plan *plan, const char *path,
                       weir_error *error)
{
    char *text = new_text("%s", first_line);
    weir_status status = compose(&text, problem, plan, error);
    if (status == WEIR_OK)
        status = save_whole(path, print_text, text, error);
    free(text);
    return status;
}
