/* The operators and their keys as values, straight from their tables. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/shape.h"
#include "base/text.h"
#include "base/value.h"
#include "host/engine.h"
#include "pipeline/lookup.h"

static weir_value *describe_choices(const char *choices)
{
    char *names = strdup(choices);
    weir_value *list = weir_list();
    bool built = names;
    for (char *rest = names; rest && built;)
        built = weir_list_add(list, weir_text(strsep(&rest, ",")));
    free(names);
    return value_unless_failed(list, built);
}

static weir_value *describe_limit(const weir_param *param, double limit)
{
    bool real = param->type == WEIR_FLOAT || param->type == WEIR_NUMBERS;
    return real ? weir_real(limit) : weir_int((int64_t)limit);
}

static weir_value *describe_param(const weir_param *param)
{
    static const char *const types[] = {"int",  "float", "bool",  "choice", "text",
                                        "path", "size",  "color", "numbers"};
    weir_value *key = weir_record();
    bool built = weir_record_set(key, "name", weir_text(param->name)) &&
                 weir_record_set(key, "type", weir_text(types[param->type])) &&
                 weir_record_set(key, "help", weir_text(param->help ? param->help : "")) &&
                 weir_record_set(key, "required", weir_bool(param->required));
    const char *fallback = param->fallback;
    if (built && param->type == WEIR_CHOICE) {
        built = weir_record_set(key, "choices", describe_choices(param->choices));
        if (!fallback && !param->required)
            fallback = weir_as_text(weir_list_get(weir_record_get(key, "choices"), 0));
    }
    built = built && weir_record_set(key, "default", weir_text(fallback));
    if (param->min != 0 || param->max != 0)
        built = built && weir_record_set(key, "min", describe_limit(param, param->min)) &&
                weir_record_set(key, "max", describe_limit(param, param->max));
    return value_unless_failed(key, built);
}

static weir_value *describe_params(const operator_info *op)
{
    weir_value *list = weir_list();
    bool built = true;
    for (size_t i = 0; i < op->param_count && built; i++)
        built = weir_list_add(list, describe_param(&op->params[i]));
    return value_unless_failed(list, built);
}

static weir_value *describe_ports(const operator_info *op)
{
    weir_value *list = weir_list();
    bool built = true;
    for (size_t i = 0; i < op->port_count && built; i++)
        built = weir_list_add(list, weir_text(payload_name(op->descriptor.ports.takes[i])));
    return value_unless_failed(list, built);
}

static weir_status add_operator(weir_engine *engine, const char *name, weir_value *list,
                                weir_error *error)
{
    meaning found;
    TRY(lookup_word(engine, name, &found, error));
    const operator_info *op = found.op;
    const char *help = op->descriptor.help;
    weir_value *record = weir_record();
    bool built = weir_record_set(record, "name", weir_text(op->descriptor.name)) &&
                 weir_record_set(record, "role", weir_text(role_name(op->role))) &&
                 weir_record_set(record, "help", weir_text(help ? help : "")) &&
                 weir_record_set(record, "takes", describe_ports(op)) &&
                 weir_record_set(record, "keys", describe_params(op));
    return weir_list_add(list, value_unless_failed(record, built)) ? WEIR_OK
                                                                   : weir_no_memory(error);
}

/* The operator that follows `previous` in the alphabet, or NULL. */
static const char *next_name(const catalog *catalog, const char *previous)
{
    const char *next = NULL;
    for (size_t i = 0; i < catalog->offer_count; i++) {
        const offer *offer = &catalog->offers[i];
        if (offer->kind == OFFER_OPERATOR && strcmp(offer->name, previous) > 0 &&
            (!next || strcmp(offer->name, next) < 0))
            next = offer->name;
    }
    return next;
}

weir_status weir_engine_operators(weir_engine *engine, const char *name, weir_value **operators,
                                  weir_error *error)
{
    weir_value *list = weir_list();
    weir_status status = list ? WEIR_OK : weir_no_memory(error);
    const char *next = name ? name : next_name(&engine->catalog, "");
    for (; next && status == WEIR_OK; next = name ? NULL : next_name(&engine->catalog, next))
        status = add_operator(engine, next, list, error);
    *operators = value_unless_failed(list, status == WEIR_OK);
    return status;
}
