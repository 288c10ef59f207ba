/* Finding devices and opening them, and the table that the engine sees. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "faulty.h"

#ifndef FAULTY_NAME
#define FAULTY_NAME "faulty"
#endif
#ifndef FAULTY_EMPTY
#define FAULTY_EMPTY 0
#endif

enum {
    MOST_DEVICES = 8
};

struct weir_platform {
    const weir_driver *driver;
    weir_platform *inner;
    settings settings[MOST_DEVICES];
    weir_device_info infos[MOST_DEVICES];
    size_t count;
};

/* The library is never closed: a vendor's threads may outlive its last context. */
static const weir_driver *load_wrapped(weir_error *error)
{
    const char *path = getenv("FAULTY_WRAPS");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    const weir_plugin *plugin = library ? dlsym(library, "weir_plugin_entry") : NULL;
    const weir_driver *driver = plugin && plugin->drivers ? plugin->drivers[0] : NULL;
    if (driver && driver->pin && driver->compile && driver->save_program && driver->load_program)
        return driver;
    weir_fail(error, WEIR_FATAL,
              "FAULTY_WRAPS must be the path of a device plugin that pins, compiles and saves");
    return NULL;
}

static weir_status add_device(weir_platform *platform, const char **text, weir_error *error)
{
    if (platform->count == MOST_DEVICES)
        return weir_fail(error, WEIR_FATAL, "FAULTY_DEVICES may list %d devices", MOST_DEVICES);
    settings *entry = &platform->settings[platform->count];
    if (faulty_read_settings(text, entry, error) != WEIR_OK)
        return WEIR_FATAL;
    const weir_device_info *real =
        platform->driver->describe(platform->inner, (size_t)entry->wraps);
    if (!real)
        return weir_fail(error, WEIR_FATAL, "%s has no device to wrap", entry->name);
    weir_device_info *info = &platform->infos[platform->count++];
    memcpy(info, real, real->size < sizeof *info ? real->size : sizeof *info);
    info->size = sizeof *info;
    info->name = entry->name;
    info->type = entry->type;
    info->compiles &= entry->compiles;
    info->zero_copy &= entry->type == WEIR_CPU;
    info->compute_units = entry->units ? (uint32_t)entry->units : real->compute_units;
    memset(info->uuid, 0, sizeof info->uuid); /* or the engine would take them for one card */
    return WEIR_OK;
}

static void stop(weir_platform *platform)
{
    platform->driver->stop(platform->inner);
    free(platform);
}

static weir_status start(weir_platform **started, weir_error *error)
{
    const char *text = FAULTY_EMPTY ? NULL : getenv("FAULTY_DEVICES");
    if (!text || !*text)
        return weir_fail(error, WEIR_FATAL, "FAULTY_DEVICES lists no device");
    weir_platform *platform = calloc(1, sizeof *platform);
    if (!platform)
        return weir_no_memory(error);
    platform->driver = load_wrapped(error);
    if (!platform->driver || platform->driver->start(&platform->inner, error) != WEIR_OK) {
        free(platform);
        return WEIR_FATAL;
    }
    while (*text) {
        if (add_device(platform, &text, error) != WEIR_OK) {
            stop(platform);
            return WEIR_FATAL;
        }
    }
    *started = platform;
    return WEIR_OK;
}

static const weir_device_info *describe(weir_platform *platform, size_t index)
{
    return index < platform->count ? &platform->infos[index] : NULL;
}

static weir_status open_device(weir_platform *platform, size_t index, weir_context **opened,
                               weir_error *error)
{
    weir_context *context = calloc(1, sizeof *context);
    if (!context)
        return weir_no_memory(error);
    context->driver = platform->driver;
    context->settings = &platform->settings[index];
    faulty_sleep_until(faulty_now() + context->settings->open_delay);
    if (context->driver->open(platform->inner, (size_t)context->settings->wraps, &context->inner,
                              error) != WEIR_OK) {
        free(context);
        return WEIR_FATAL;
    }
    context->opened_at = faulty_now();
    pthread_mutex_init(&context->lock, NULL);
    *opened = context;
    return WEIR_OK;
}

static void close_device(weir_context *context)
{
    context->driver->close(context->inner);
    pthread_mutex_destroy(&context->lock);
    free(context);
}

static const weir_driver faulty = {
    .size = sizeof(weir_driver),
    .name = FAULTY_NAME,
    .start = start,
    .stop = stop,
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .allocate = faulty_allocate,
    .pin = faulty_pin,
    .release_memory = faulty_release_memory,
    .create_queue = faulty_create_queue,
    .release_queue = faulty_release_queue,
    .upload = faulty_upload,
    .download = faulty_download,
    .finish = faulty_finish,
    .time_event = faulty_time_event,
    .release_event = faulty_release_event,
    .compile = faulty_compile,
    .launch = faulty_launch,
    .release_program = faulty_release_program,
    .save_program = faulty_save_program,
    .load_program = faulty_load_program,
};

WEIR_PLUGIN(.drivers = WEIR_DRIVERS(&faulty));
