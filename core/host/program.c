/* Compiled programs: built once for each device and source. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "host/cache.h"
#include "host/engine.h"
#include "host/prebuilt.h"
#include "host/program.h"

typedef struct program {
    struct program *next;
    hash key;
    pthread_mutex_t building;
    weir_program *built;
} program;

static hash program_key(const device *device, const char *source)
{
    const char *parts[] = {device->driver->name, device->info.identity, source};
    hash key = {0};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        key = hash_bytes(parts[i], parts[i] ? strlen(parts[i]) : 0, key);
    return key;
}

static cache_result load_cached(device *device, program *program)
{
    void *binary;
    size_t size;
    cache_result result = cache_load(device->engine, program->key, &binary, &size);
    if (result != CACHE_HIT)
        return result;
    weir_error error;
    if (device->driver->load_program(device->context, binary, size, &program->built, &error)) {
        engine_log(device->engine, WEIR_DETAIL, "a cached program was refused: %s", error.message);
        program->built = NULL;
        result = CACHE_DAMAGED;
    }
    free(binary);
    return result;
}

static void store_cached(device *device, const program *program)
{
    void *binary;
    size_t size;
    weir_error error;
    if (device->driver->save_program(program->built, &binary, &size, &error) != WEIR_OK) {
        engine_log(device->engine, WEIR_DETAIL, "a program cannot be cached: %s", error.message);
        return;
    }
    cache_store(device->engine, program->key, binary, size);
    free(binary);
}

/* Whatever damaged our cache may have damaged the driver's own, which lies beside it and is trusted
 * blindly. Source that the driver has never seen keeps it from looking there. */
static weir_status compile_afresh(device *device, const char *source, weir_program **built,
                                  weir_error *error)
{
    char *unique = format_string("%s\ntypedef int rebuilt_%d_%llu;\n", source, (int)getpid(),
                                 (unsigned long long)(now() * 1e6));
    weir_status status = unique ? device->driver->compile(device->context, unique, built, error)
                                : weir_no_memory(error);
    free(unique);
    return status;
}

static weir_status build(device *device, program *program, const char *source, weir_error *error)
{
    if (!device->info.compiles)
        return device_blame(device, prebuilt_load(device, source, &program->built, error), error);
    const weir_driver *driver = device->driver;
    double start = now();
    bool cacheable = driver->save_program && driver->load_program && device->info.identity;
    cache_result cached = cacheable ? load_cached(device, program) : CACHE_MISS;
    if (cached != CACHE_HIT) {
        weir_program *built = NULL;
        weir_status status = cached == CACHE_DAMAGED
                                 ? compile_afresh(device, source, &built, error)
                                 : driver->compile(device->context, source, &built, error);
        TRY(device_blame(device, status, error));
        program->built = built;
        if (cacheable)
            store_cached(device, program);
    }
    engine_log(device->engine, WEIR_DETAIL, "%s a program for %s in %d ms",
               cached == CACHE_HIT ? "loaded" : "compiled", device->info.name,
               (int)(1000 * (now() - start)));
    return WEIR_OK;
}

static program *find_or_add(device *device, hash key)
{
    pthread_mutex_lock(&device->lock);
    program *found = device->programs;
    while (found && !same_hash(found->key, key))
        found = found->next;
    if (!found && (found = calloc(1, sizeof *found))) {
        found->key = key;
        pthread_mutex_init(&found->building, NULL);
        found->next = device->programs;
        device->programs = found;
    }
    pthread_mutex_unlock(&device->lock);
    return found;
}

weir_status device_program(device *device, const char *source, weir_program **built,
                           weir_error *error)
{
    *built = NULL;
    if (prebuilt_is_exporting())
        return prebuilt_export(device, source, error);
    TRY(device_open(device, error));
    program *program = find_or_add(device, program_key(device, source));
    if (!program)
        return weir_no_memory(error);
    pthread_mutex_lock(&program->building);
    weir_status status = program->built ? WEIR_OK : build(device, program, source, error);
    *built = program->built;
    pthread_mutex_unlock(&program->building);
    return status;
}

void programs_free(device *device)
{
    while (device->programs) {
        program *program = device->programs;
        device->programs = program->next;
        if (program->built)
            device->driver->release_program(program->built);
        pthread_mutex_destroy(&program->building);
        free(program);
    }
}
