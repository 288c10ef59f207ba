/* The engine: everything that runs share. */
#ifndef HOST_ENGINE_H
#define HOST_ENGINE_H

#include <weir/weir.h>

#include "host/catalog.h"
#include "host/device.h"
#include "host/named.h"
#include "host/pool.h"

struct weir_engine {
    weir_engine_options options;
    char *library_folder; /* plugins and pipelines are found from here, so an install can move */
    catalog catalog;
    named_plugins named;
    device_list devices;
    pool pool;
    atomic_uint_fast64_t last_job;
    weir_seat seat; /* zeroed unless it has joined a cluster */
};

/* This process's part of those that it may run on. */
size_t engine_cores(const weir_engine *engine);

void engine_log(const weir_engine *engine, weir_level level, const char *format, ...)
    WEIR_PRINTF(3, 4);

#endif
