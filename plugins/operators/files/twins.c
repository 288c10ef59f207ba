/* Finding two sinks that write to one path, from their keys alone. */
#include <stdlib.h>
#include <string.h>

#include "paths.h"
#include "twins.h"

typedef struct destination {
    struct destination *next;
    const weir_stage *stage;
    path name;
    bool exclusive;
} destination;

static void *list_create(void)
{
    return calloc(1, sizeof(destination *));
}

static void list_destroy(void *object)
{
    destination **list = object;
    for (destination *first; (first = *list); free(first))
        *list = first->next;
    free(list);
}

static weir_status object_to(const destination *later, const destination *earlier,
                             weir_error *error)
{
    const char *name = later->name.text, *other = weir_stage_name(earlier->stage);
    if (later->exclusive && earlier->exclusive)
        return weir_key_error(later->stage, "path", error,
                              "cannot share %s with [%s]; give it another path",
                              strcmp(name, "-") == 0 ? "standard output" : name, other);
    weir_stage_warn(later->stage,
                    "writes to %s, as [%s] does; unless no item reaches both, give one of them "
                    "another place",
                    name, other);
    return WEIR_OK;
}

weir_status twins_check(weir_stage *stage, const char *name, bool exclusive, weir_error *error)
{
    if (weir_stage_request(stage))
        return WEIR_OK;
    destination **list = weir_stage_shared(stage, "files.twins", list_create, list_destroy);
    destination *own = list ? calloc(1, sizeof *own) : NULL;
    if (!own)
        return weir_no_memory(error);
    own->stage = stage;
    own->exclusive = exclusive;
    path_resolve(&own->name, name);
    own->next = *list;
    *list = own;

    const destination *twin = NULL;
    for (const destination *at = own->next; at && !own->name.too_long; at = at->next)
        if (strcmp(at->name.text, own->name.text) == 0 && (!twin || !twin->exclusive))
            twin = at;
    return twin ? object_to(own, twin, error) : WEIR_OK;
}
