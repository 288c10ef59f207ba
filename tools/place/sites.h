/* Where stages can run: the sites, the links between them, and what must be where. */
#ifndef PLACE_SITES_H
#define PLACE_SITES_H

#include <weir/ini.h>

#include "workload.h"

/* A site's cores, or its GPUs. */
typedef struct supply {
    int64_t count;
    double speed; /* relative to the one that was measured */
    double price; /* of one, for an hour */
} supply;

typedef struct site {
    char *name;
    char *address; /* or NULL */
    supply of[KINDS];
} site;

/* In one direction. */
typedef struct site_link {
    size_t from, to;
    double bandwidth; /* bytes a second */
    double latency;   /* seconds */
    double price;     /* of a gigabyte */
} site_link;

/* What is asked of one stage. */
typedef struct pin {
    size_t site; /* or NONE */
    kind kind;   /* or KINDS */
    size_t end;  /* the site where a source's inputs arise, or a sink's outputs must go; or NONE */
} pin;

typedef struct sites {
    site *sites;
    site_link *links;
    size_t count, link_count;
    pin *pins;   /* for each stage */
    char *names; /* of the sites, between commas */
} sites;

/* sites.c */
weir_status sites_read(sites *sites, const char *path, const workload *workload, weir_error *error);
void sites_free(sites *sites);
weir_status sites_find(const sites *sites, const char *name, size_t *site, weir_error *error);

/* links.c */
bool is_link(const char *section_name);
/* Once the sites are known. */
weir_status link_read(sites *sites, const weir_ini *ini, size_t section, weir_error *error);

/* pins.c. The sections [place] and [pin], likewise. */
weir_status ends_read(sites *sites, const workload *workload, const weir_ini *ini, size_t section,
                      weir_error *error);
weir_status pins_read(sites *sites, const workload *workload, const weir_ini *ini, size_t section,
                      weir_error *error);

#endif
