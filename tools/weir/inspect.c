/* The commands that look without running: check, graph, devices, ops and index. */
#include <stdlib.h>
#include <string.h>

#include "../common/program.h"
#include "hosts.h"
#include "launcher.h"

/* Frees `text`. */
static weir_status print_result(weir_status status, char *text)
{
    if (status == WEIR_OK)
        print_escaped(stdout, text, true);
    free(text);
    return status;
}

int command_check(weir_engine *engine, const arguments *arguments, weir_error *error)
{
    weir_pipeline *pipeline;
    weir_status status = load_pipeline(engine, &arguments->pipeline, &pipeline, error);
    if (status == WEIR_OK && arguments->sources)
        status = weir_pipeline_export(pipeline, &arguments->plan, arguments->sources, error);
    else if (status == WEIR_OK)
        status = weir_pipeline_check(pipeline, &arguments->plan, error);
    if (status == WEIR_OK && !arguments->quiet)
        say(arguments->pipeline.name ? arguments->pipeline.name : "-e", "valid");
    weir_pipeline_free(pipeline);
    return status;
}

int command_graph(weir_engine *engine, const arguments *arguments, weir_error *error)
{
    weir_pipeline *pipeline;
    char *text = NULL;
    weir_status status = load_pipeline(engine, &arguments->pipeline, &pipeline, error);
    hosts hosts = {.ranks = arguments->ranks};
    if (status == WEIR_OK && arguments->hosts)
        status = hosts_read(&hosts, arguments, pipeline, error);
    weir_plan_options options = arguments->plan;
    options.ranks = hosts.ranks;
    options.transport = TRANSPORT;
    if (status == WEIR_OK)
        status = weir_pipeline_describe(pipeline, &options, arguments->dot, &text, error);
    hosts_free(&hosts);
    weir_pipeline_free(pipeline);
    return print_result(status, text);
}

int command_index(weir_engine *engine, const arguments *arguments, weir_error *error)
{
    (void)engine;
    char *text = NULL;
    weir_status status = weir_plugin_index(arguments->words[0], &text, error);
    return print_result(status, text);
}

static const char *text_of(const weir_value *record, const char *name)
{
    return weir_as_text(weir_record_get(record, name));
}

static double number_of(const weir_value *record, const char *name)
{
    return weir_as_real(weir_record_get(record, name));
}

/* As JSON, or else each record through `print`. Frees `list`. */
static weir_status print_list(weir_value *list, bool json, void (*print)(const weir_value *record),
                              weir_error *error)
{
    weir_status status = json ? print_json(list, error) : WEIR_OK;
    for (size_t i = 0; i < weir_count_of(list) && !json; i++)
        print(weir_list_get(list, i));
    weir_value_free(list);
    return status;
}

static void print_device(const weir_value *device)
{
    printf("%2.0f  %-11s  %-7s  %6.1f GiB  %s%s\n", number_of(device, "index"),
           text_of(device, "type"), text_of(device, "plugin"), number_of(device, "memory") / 0x1p30,
           text_of(device, "name"),
           weir_as_bool(weir_record_get(device, "default")) ? "  (default)" : "");
}

int command_devices(weir_engine *engine, const arguments *arguments, weir_error *error)
{
    weir_value *devices;
    weir_status status = weir_engine_devices(engine, &devices, error);
    if (status != WEIR_OK)
        return status;
    return print_list(devices, arguments->json, print_device, error);
}

static void print_key(const weir_value *key)
{
    const char *name = text_of(key, "name"), *fallback = text_of(key, "default");
    const weir_value *choices = weir_record_get(key, "choices");
    int width = printf("    %s%s", name, name[strlen(name) - 1] == '.' ? "NAME" : "");
    printf("%*s%s (%s", width < 17 ? 18 - width : 1, "", text_of(key, "help"),
           choices ? "" : text_of(key, "type"));
    for (size_t i = 0; i < weir_count_of(choices); i++)
        printf("%s%s", i ? ", " : "", weir_as_text(weir_list_get(choices, i)));
    if (weir_record_get(key, "min"))
        printf(" from %.15g to %.15g", number_of(key, "min"), number_of(key, "max"));
    if (fallback && *fallback)
        printf("; default %s", fallback);
    puts(weir_as_bool(weir_record_get(key, "required")) ? "; required)" : ")");
}

/* Indented, and broken between words to suit a terminal. */
static void print_paragraph(const char *text)
{
    for (int column = 0; *(text += strspn(text, " \n"));) {
        int length = (int)strcspn(text, " \n");
        if (column && column + length >= 80)
            column = printf("\n") - 1;
        column += printf("%s%.*s", column ? " " : "  ", length, text);
        text += length;
    }
    puts("");
}

static void print_summary(const weir_value *op)
{
    const char *help = text_of(op, "help");
    printf("%s (%s): %.*s\n", text_of(op, "name"), text_of(op, "role"), (int)strcspn(help, "\n"),
           help);
}

static void print_keys(const weir_value *op)
{
    const weir_value *keys = weir_record_get(op, "keys");
    for (size_t i = 0; i < weir_count_of(keys); i++)
        print_key(weir_list_get(keys, i));
}

static void print_briefly(const weir_value *op)
{
    print_summary(op);
    print_keys(op);
}

static void print_fully(const weir_value *op)
{
    const char *details = strchr(text_of(op, "help"), '\n');
    print_summary(op);
    if (details)
        print_paragraph(details);
    print_keys(op);
}

int command_ops(weir_engine *engine, const arguments *arguments, weir_error *error)
{
    weir_value *operators;
    const char *name = arguments->word_count ? arguments->words[0] : NULL;
    weir_status status = weir_engine_operators(engine, name, &operators, error);
    if (status != WEIR_OK)
        return status;
    return print_list(operators, arguments->json, name ? print_fully : print_briefly, error);
}
