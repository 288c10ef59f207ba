/* Reading the sections [A -> B], [B <- A] and [A <-> B] of a file of sites. */
#include <stdlib.h>
#include <string.h>

#include "quantity.h"
#include "sites.h"

static const weir_param params[] = {
    {"bandwidth", WEIR_TEXT, "Such as 100 Mbit/s", .required = true},
    {"latency", WEIR_TEXT, .fallback = "0"},
    {"price", WEIR_FLOAT, .fallback = "0", .min = 0, .max = 1e9},
    {0},
};

typedef struct arrow {
    const char *sign;
    bool forward, backward;
} arrow;

static const arrow *arrow_in(const char *name)
{
    static const arrow arrows[] = {
        {"<->", true, true}, {"->", true, false}, {"<-", false, true},
        {"↔", true, true},   {"→", true, false},  {"←", false, true},
    };
    for (size_t i = 0; i < sizeof arrows / sizeof *arrows; i++)
        if (strstr(name, arrows[i].sign))
            return &arrows[i];
    return NULL;
}

bool is_link(const char *section_name)
{
    return arrow_in(section_name);
}

static weir_status find_ends(const sites *sites, const char *name, const arrow *arrow,
                             site_link *link, weir_error *error)
{
    const char *sign = strstr(name, arrow->sign), *right = sign + strlen(arrow->sign);
    while (sign > name && strchr(" \t", sign[-1]))
        sign--;
    char *left = new_text("%.*s", (int)(sign - name), name);
    weir_status status = sites_find(sites, left, &link->from, error);
    free(left);
    TRY(status);
    TRY(sites_find(sites, right + strspn(right, " \t"), &link->to, error));
    if (link->from == link->to)
        return weir_fail(error, WEIR_INVALID, "[%s] links a site to itself", name);
    return WEIR_OK;
}

/* The key that is wrong, or NULL. */
static const char *take_keys(site_link *link, const weir_value *keys, weir_error *error)
{
    const char *bandwidth = text_at(keys, "bandwidth"), *latency = text_at(keys, "latency");
    link->price = number_at(keys, "price");
    if (!parse_bandwidth(bandwidth, &link->bandwidth) || link->bandwidth < 1) {
        weir_fail(error, WEIR_INVALID,
                  "bandwidth must be a rate such as 2.5 Mbit/s or 12 MB/s, not \"%s\"", bandwidth);
        return "bandwidth";
    }
    if (!parse_duration(latency, &link->latency) || link->latency > 1e6) {
        weir_fail(error, WEIR_INVALID, "latency must be a time such as 20 ms or 0.6 s, not \"%s\"",
                  latency);
        return "latency";
    }
    return NULL;
}

static weir_status add_link(sites *sites, site_link link, size_t from, size_t to, weir_error *error)
{
    for (size_t i = 0; i < sites->link_count; i++)
        if (sites->links[i].from == from && sites->links[i].to == to)
            return weir_fail(error, WEIR_INVALID, "there is a link from %s to %s already",
                             sites->sites[from].name, sites->sites[to].name);
    link.from = from;
    link.to = to;
    sites->links[sites->link_count++] = link;
    return WEIR_OK;
}

weir_status link_read(sites *sites, const weir_ini *ini, size_t section, weir_error *error)
{
    const char *name = weir_ini_section(ini, section);
    const arrow *arrow = arrow_in(name);
    site_link link = {0};
    if (find_ends(sites, name, arrow, &link, error) != WEIR_OK)
        return weir_ini_blame(ini, section, NULL, error);
    weir_value *keys;
    TRY(weir_ini_keys(ini, section, (weir_params)WEIR_PARAMS(params), &keys, error));
    const char *wrong = take_keys(&link, keys, error);
    weir_value_free(keys);
    if (wrong) {
        weir_error_prefix(error, "in [%s], ", name);
        return weir_ini_blame(ini, section, wrong, error);
    }
    if ((arrow->forward && add_link(sites, link, link.from, link.to, error) != WEIR_OK) ||
        (arrow->backward && add_link(sites, link, link.to, link.from, error) != WEIR_OK))
        return weir_ini_blame(ini, section, NULL, error);
    return WEIR_OK;
}
