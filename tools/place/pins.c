/* Reading what must be where: inputs and outputs in [place], and stages in [pin]. */
#include <stdlib.h>
#include <string.h>

#include "sites.h"

/* A section whose keys are made from the names of stages, and are all text. */
typedef struct form {
    weir_param *params;
    size_t count;
    weir_value *given;
} form;

/* Takes over `name`. */
static void form_add(form *form, char *name)
{
    form->params[form->count++] = (weir_param){.name = name, .type = WEIR_TEXT};
}

static weir_status form_read(form *form, const weir_ini *ini, size_t section, weir_error *error)
{
    return weir_ini_keys(ini, section, (weir_params)WEIR_PARAMS(form->params), &form->given, error);
}

static void form_free(form *form)
{
    for (size_t i = 0; i < form->count; i++)
        free((char *)form->params[i].name);
    free(form->params);
    weir_value_free(form->given);
}

static const char *end_key(const stage *stage)
{
    return is_source(stage) ? "inputs" : stage->sink ? "outputs" : NULL;
}

static weir_status take_end(const sites *sites, const form *form, const char *key, pin *pin,
                            weir_error *error)
{
    const char *name = weir_as_text(weir_record_get(form->given, key));
    return name ? sites_find(sites, name, &pin->end, error) : WEIR_OK;
}

weir_status ends_read(sites *sites, const workload *workload, const weir_ini *ini, size_t section,
                      weir_error *error)
{
    form form = {.params = allocate(workload->count + 3, sizeof *form.params)};
    form_add(&form, new_text("inputs"));
    form_add(&form, new_text("outputs"));
    size_t own_key = form.count;
    for (const stage *at = workload->stages; at < workload->stages + workload->count; at++)
        if (end_key(at))
            form_add(&form, new_text("%s.%s", end_key(at), at->name));
    weir_status status = form_read(&form, ini, section, error);
    for (size_t i = 0; i < workload->count && status == WEIR_OK; i++) {
        const char *common = end_key(&workload->stages[i]);
        if (!common)
            continue;
        const char *keys[] = {common, form.params[own_key++].name};
        for (size_t k = 0; k < 2 && status == WEIR_OK; k++)
            if (take_end(sites, &form, keys[k], &sites->pins[i], error) != WEIR_OK)
                status = weir_ini_blame(ini, section, keys[k], error);
    }
    form_free(&form);
    return status;
}

/* "SITE", "KIND" or "SITE KIND". A site's name may have blanks, and may even end in "gpu". */
static weir_status take_pin(const sites *sites, const char *words, pin *pin, weir_error *error)
{
    if (sites_find(sites, words, &pin->site, error) == WEIR_OK)
        return WEIR_OK;
    const char *last = words + strlen(words);
    while (last > words && !strchr(" \t,", last[-1]))
        last--;
    pin->site = NONE;
    pin->kind = is_word(last, "cpu") ? ON_CPU : is_word(last, "gpu") ? ON_GPU : KINDS;
    if (pin->kind == KINDS)
        return WEIR_INVALID;
    while (last > words && strchr(" \t,", last[-1]))
        last--;
    char *name = new_text("%.*s", (int)(last - words), words);
    weir_status status = *name ? sites_find(sites, name, &pin->site, error) : WEIR_OK;
    free(name);
    return status;
}

weir_status pins_read(sites *sites, const workload *workload, const weir_ini *ini, size_t section,
                      weir_error *error)
{
    form form = {.params = allocate(workload->count + 1, sizeof *form.params)};
    for (size_t i = 0; i < workload->count; i++)
        form_add(&form, new_text("%s", workload->stages[i].name));
    weir_status status = form_read(&form, ini, section, error);
    for (size_t i = 0; i < workload->count && status == WEIR_OK; i++) {
        const char *name = workload->stages[i].name;
        const char *words = weir_as_text(weir_record_get(form.given, name));
        if (words && take_pin(sites, words, &sites->pins[i], error) != WEIR_OK)
            status = weir_ini_blame(ini, section, name, error);
    }
    form_free(&form);
    return status;
}
