/* Reading a file of sites. */
#include <stdlib.h>

#include "sites.h"

enum {
    MOST_SITES = 64
};

static const weir_param params[] = {
    {"cores", WEIR_INT, "How many cores may be used", .min = 0, .max = 1e6, .required = true},
    {"core_speed", WEIR_FLOAT, .fallback = "1", .min = 1e-3, .max = 1e3},
    {"core_price", WEIR_FLOAT, .fallback = "0", .min = 0, .max = 1e9},
    {"gpus", WEIR_INT, .fallback = "0", .min = 0, .max = 1e6},
    {"gpu_speed", WEIR_FLOAT, .fallback = "1", .min = 1e-3, .max = 1e3},
    {"gpu_price", WEIR_FLOAT, .fallback = "0", .min = 0, .max = 1e9},
    {"address", WEIR_TEXT, .fallback = NULL},
    {0},
};

static bool is_site(const char *section_name)
{
    return !is_link(section_name) && !is_word(section_name, "place") &&
           !is_word(section_name, "pin");
}

/* Whatever is not understood is taken for a site, and the fault may then lie in its name. */
static weir_status check_name(const sites *sites, const weir_ini *ini, size_t section,
                              weir_error *error)
{
    const char *name = weir_ini_section(ini, section);
    if (weir_ini_has(ini, section, "bandwidth") && !weir_ini_has(ini, section, "cores"))
        return weir_fail(error, WEIR_INVALID,
                         "[%s] is no link without an arrow, as in [edge -> cloud]", name);
    if ((is_word(name, "pins") || is_word(name, "places") || is_word(name, "placement")) &&
        !weir_ini_has(ini, section, "cores")) {
        weir_fail(error, WEIR_INVALID, "[%s] is no site, as it has no cores", name);
        return weir_error_suggest(error, name, "pin,place");
    }
    if (is_word(name, "cpu") || is_word(name, "gpu"))
        return weir_fail(error, WEIR_INVALID,
                         "[%s] would be taken for a kind of device; give the site another name",
                         name);
    if (sites->count == MOST_SITES)
        return weir_fail(error, WEIR_INVALID, "more than %d sites", MOST_SITES);
    return WEIR_OK;
}

static weir_status site_read(sites *sites, const weir_ini *ini, size_t section, weir_error *error)
{
    const char *name = weir_ini_section(ini, section);
    if (check_name(sites, ini, section, error) != WEIR_OK)
        return weir_ini_blame(ini, section, NULL, error);
    weir_value *keys;
    if (weir_ini_keys(ini, section, (weir_params)WEIR_PARAMS(params), &keys, error) != WEIR_OK)
        return error->status;
    append_text(&sites->names, "%s%s", sites->count ? "," : "", name);
    sites->sites[sites->count++] = (site){
        .name = new_text("%s", name),
        .address = text_at(keys, "address") ? new_text("%s", text_at(keys, "address")) : NULL,
        .of[ON_CPU] = {(int64_t)number_at(keys, "cores"), number_at(keys, "core_speed"),
                       number_at(keys, "core_price")},
        .of[ON_GPU] = {(int64_t)number_at(keys, "gpus"), number_at(keys, "gpu_speed"),
                       number_at(keys, "gpu_price")},
    };
    weir_value_free(keys);
    return WEIR_OK;
}

/* Sites come first, so that the other sections may name one that is further down. */
static weir_status read_sections(sites *sites, const char *path, const workload *workload,
                                 const weir_ini *ini, weir_error *error)
{
    const char *name;
    for (size_t section = 0; (name = weir_ini_section(ini, section)); section++)
        if (is_site(name))
            TRY(site_read(sites, ini, section, error));
    if (!sites->count)
        return weir_fail(error, WEIR_INVALID,
                         "%s:1: there are no sites; start with [edge] and \"cores = 4\"", path);
    for (size_t section = 0; (name = weir_ini_section(ini, section)); section++) {
        if (is_link(name))
            TRY(link_read(sites, ini, section, error));
        else if (is_word(name, "place"))
            TRY(ends_read(sites, workload, ini, section, error));
        else if (is_word(name, "pin"))
            TRY(pins_read(sites, workload, ini, section, error));
    }
    return WEIR_OK;
}

weir_status sites_read(sites *sites, const char *path, const workload *workload, weir_error *error)
{
    weir_ini *ini;
    TRY(weir_ini_open(path, &ini, error));
    sites->sites = allocate(MOST_SITES, sizeof *sites->sites);
    sites->links = allocate(MOST_SITES * MOST_SITES, sizeof *sites->links);
    sites->pins = allocate(workload->count, sizeof *sites->pins);
    for (size_t i = 0; i < workload->count; i++)
        sites->pins[i] = (pin){NONE, KINDS, .end = is_source(&workload->stages[i]) ? 0 : NONE};
    weir_status status = read_sections(sites, path, workload, ini, error);
    weir_ini_free(ini);
    return status;
}

weir_status sites_find(const sites *sites, const char *name, size_t *site, weir_error *error)
{
    for (*site = 0; *site < sites->count; ++*site)
        if (is_word(name, sites->sites[*site].name))
            return WEIR_OK;
    weir_fail(error, WEIR_INVALID, "there is no site \"%s\"", name);
    return weir_error_suggest(error, name, sites->names);
}

void sites_free(sites *sites)
{
    for (size_t i = 0; i < sites->count; i++) {
        free(sites->sites[i].name);
        free(sites->sites[i].address);
    }
    free(sites->sites);
    free(sites->links);
    free(sites->pins);
    free(sites->names);
}
