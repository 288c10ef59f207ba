/* Finding, opening and closing devices. */
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/value.h"
#include "host/engine.h"
#include "host/program.h"

const char *device_type_name(weir_device_type type)
{
    return type == WEIR_CPU ? "cpu" : type == WEIR_GPU ? "gpu" : "accelerator";
}

weir_status device_blame(const device *device, weir_status status, weir_error *error)
{
    if (status == WEIR_FATAL || status == WEIR_INVALID)
        error->device = (uint32_t)device->index + 1;
    return status == WEIR_FATAL ? weir_error_prefix(error, "%s: ", device->info.name) : status;
}

static weir_status start_driver(weir_engine *engine, const weir_driver *driver, weir_error *error)
{
    device_list *list = &engine->devices;
    started_driver started = {driver, NULL};
    TRY(started.driver->start(&started.platform, error));
    started_driver *kept = APPEND(list->drivers, list->driver_count);
    if (!kept) {
        started.driver->stop(started.platform);
        return weir_no_memory(error);
    }
    *kept = started;

    for (size_t i = 0; list->count < MAX_DEVICES; i++, list->count++) {
        const weir_device_info *info = started.driver->describe(started.platform, i);
        if (!info)
            break;
        device *device = &list->devices[list->count];
        device->engine = engine;
        device->index = list->count;
        device->driver = started.driver;
        device->platform = started.platform;
        device->index_in_platform = i;
        ADOPT(&device->info, info);
        device->info.compiles &= started.driver->compile != NULL;
        pthread_mutex_init(&device->lock, NULL);
    }
    return WEIR_OK;
}

/* With the lock held. */
static void search(weir_engine *engine, bool in_reserve)
{
    device_list *list = &engine->devices;
    if (list->searched[in_reserve])
        return;
    text complaints = {0};
    for (size_t i = 0; i < engine->catalog.offer_count; i++) {
        const offer *offer = &engine->catalog.offers[i];
        const weir_driver *driver = NULL;
        weir_error error;
        *error.message = '\0';
        if (offer->kind == OFFER_DRIVER)
            catalog_driver(&engine->catalog, offer->name, &driver, &error);
        if ((driver && driver->in_reserve) != in_reserve)
            continue;
        if (driver)
            start_driver(engine, driver, &error);
        if (*error.message)
            text_format(&complaints, "%s%s", complaints.length ? "\n" : "", error.message);
    }
    list->complaints[in_reserve] = text_finish(&complaints);
    list->searched[in_reserve] = true;
}

weir_status devices_find(weir_engine *engine, bool every, weir_error *error)
{
    device_list *list = &engine->devices;
    pthread_mutex_lock(&list->lock);
    search(engine, false);
    const device *best = devices_best(list, UINT32_MAX);
    if (every || !best || !is_discrete(&best->info))
        search(engine, true);
    pthread_mutex_unlock(&list->lock);

    if (!list->complaints[0])
        return weir_no_memory(error);
    if (list->count)
        return WEIR_OK;
    if (*list->complaints[0])
        return weir_fail(error, WEIR_FATAL, "%s", list->complaints[0]);
    return weir_fail(error, WEIR_FATAL, "no device plugin is installed in %s/weir",
                     engine->library_folder);
}

void devices_free(device_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        device *device = &list->devices[i];
        for (size_t timed = 0; timed < LENGTH(device->idle_queues); timed++) {
            queue_list *idle = &device->idle_queues[timed];
            while (idle->count)
                device->driver->release_queue(idle->queues[--idle->count]);
            free(idle->queues);
        }
        programs_free(device);
        if (device->is_open)
            device->driver->close(device->context);
        pthread_mutex_destroy(&device->lock);
    }
    for (size_t i = 0; i < list->driver_count; i++)
        list->drivers[i].driver->stop(list->drivers[i].platform);
    free(list->drivers);
    free(list->complaints[0]);
    free(list->complaints[1]);
}

weir_status device_open(device *device, weir_error *error)
{
    if (device->is_open)
        return WEIR_OK;
    weir_status status = WEIR_OK;
    pthread_mutex_lock(&device->lock);
    if (!device->is_open) {
        status = device->driver->open(device->platform, device->index_in_platform, &device->context,
                                      error);
        device->is_open = status == WEIR_OK;
    }
    pthread_mutex_unlock(&device->lock);
    return device_blame(device, status, error);
}

weir_status device_take_queue(device *device, bool timed, weir_queue **queue, weir_error *error)
{
    TRY(device_open(device, error));
    pthread_mutex_lock(&device->lock);
    queue_list *idle = &device->idle_queues[timed];
    *queue = idle->count ? idle->queues[--idle->count] : NULL;
    pthread_mutex_unlock(&device->lock);
    if (*queue)
        return WEIR_OK;
    return device_blame(device, device->driver->create_queue(device->context, timed, queue, error),
                        error);
}

void device_return_queue(device *device, bool timed, weir_queue *queue)
{
    pthread_mutex_lock(&device->lock);
    weir_queue **idle = APPEND(device->idle_queues[timed].queues, device->idle_queues[timed].count);
    if (idle)
        *idle = queue;
    pthread_mutex_unlock(&device->lock);
    if (!idle)
        device->driver->release_queue(queue);
}

static weir_value *describe(const device *device, bool is_default)
{
    const weir_device_info *info = &device->info;
    weir_value *record = weir_record();
    return value_unless_failed(
        record, weir_record_set(record, "index", weir_int((int64_t)device->index)) &&
                    weir_record_set(record, "name", weir_text(info->name)) &&
                    weir_record_set(record, "type", weir_text(device_type_name(info->type))) &&
                    weir_record_set(record, "plugin", weir_text(device->driver->name)) &&
                    weir_record_set(record, "memory", weir_int((int64_t)info->memory)) &&
                    weir_record_set(record, "max_buffer", weir_int((int64_t)info->max_buffer)) &&
                    weir_record_set(record, "compute_units", weir_int(info->compute_units)) &&
                    weir_record_set(record, "zero_copy", weir_bool(info->zero_copy)) &&
                    weir_record_set(record, "identity", weir_text(info->identity)) &&
                    weir_record_set(record, "default", weir_bool(is_default)));
}

weir_status weir_engine_devices(weir_engine *engine, weir_value **devices, weir_error *error)
{
    *devices = NULL;
    TRY(devices_find(engine, true, error));
    device_list *list = &engine->devices;
    for (size_t i = 0; i < LENGTH(list->complaints); i++)
        if (list->complaints[i] && *list->complaints[i])
            engine_log(engine, WEIR_DETAIL, "%s", list->complaints[i]);
    const device *best = devices_best(list, UINT32_MAX);
    weir_value *records = weir_list();
    bool built = true;
    for (size_t i = 0; i < list->count && built; i++)
        built = weir_list_add(records, describe(&list->devices[i], &list->devices[i] == best));
    *devices = value_unless_failed(records, built);
    return *devices ? WEIR_OK : weir_no_memory(error);
}
