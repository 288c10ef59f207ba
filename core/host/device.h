/* The devices that the drivers found, each opened when first needed. */
#ifndef HOST_DEVICE_H
#define HOST_DEVICE_H

#include <pthread.h>
#include <stdatomic.h>

#include <weir/device.h>

enum {
    MAX_DEVICES = 32
}; /* a set of them is a uint32_t */

typedef struct queue_list {
    weir_queue **queues;
    size_t count;
} queue_list;

typedef struct device {
    weir_engine *engine;
    size_t index;
    const weir_driver *driver;
    weir_platform *platform;
    size_t index_in_platform;
    weir_device_info info;

    pthread_mutex_t lock;
    atomic_bool is_open;
    weir_context *context;
    queue_list idle_queues[2]; /* not timed, and timed */
    struct program *programs;
} device;

typedef struct started_driver {
    const weir_driver *driver;
    weir_platform *platform;
} started_driver;

typedef struct device_list {
    pthread_mutex_t lock;
    bool searched[2]; /* the drivers that are not in reserve, and those that are */
    started_driver *drivers;
    size_t driver_count;
    char *complaints[2]; /* of each kind of driver, about the devices that they could not offer */
    device devices[MAX_DEVICES];
    atomic_size_t count;
} device_list;

/* Starts the drivers, the first time: `every` one, or those in reserve only if the others have no
 * discrete GPU. Finding no device at all is an error. */
weir_status devices_find(weir_engine *engine, bool every, weir_error *error);
void devices_free(device_list *list);
/* The set that a --device argument names. */
weir_status devices_select(weir_engine *engine, const char *spec, uint32_t *set, weir_error *error);
/* Of two ways to one card, the earlier stays. */
uint32_t devices_each_once(const device_list *list, uint32_t set);
/* What `auto` would take among a set, or NULL if that is empty. */
device *devices_best(device_list *list, uint32_t set);

static inline uint32_t device_bit(const device *device)
{
    return UINT32_C(1) << device->index;
}

static inline bool is_discrete(const weir_device_info *info)
{
    return info->type == WEIR_GPU && !info->zero_copy;
}

const char *device_type_name(weir_device_type type);
/* Puts the device's name before an error of its driver, and notes in it whose it is. */
weir_status device_blame(const device *device, weir_status status, weir_error *error);

weir_status device_open(device *device, weir_error *error);
weir_status device_take_queue(device *device, bool timed, weir_queue **queue, weir_error *error);
void device_return_queue(device *device, bool timed, weir_queue *queue);

#endif
