/* JPEG on a device: the host's part, which is headers, tables and buffers. */
#ifndef CODECS_JPEG_DEVICE_H
#define CODECS_JPEG_DEVICE_H

#include <sys/types.h> /* the kernels' names for unsigned types */

#include "jpeg.h"

weir_status jpeg_device_decode(weir_work *work);
weir_status jpeg_device_encode(weir_work *work);

/* Whether the device has the work-groups and the local memory that the kernels count on. */
static inline bool suits_kernels(const weir_work *work)
{
    const weir_device_info *device = weir_work_device(work);
    return device->max_group_size >= 256 && device->local_memory >= 32 << 10;
}

static inline weir_grid grid_of(size_t groups, size_t items, size_t group_size)
{
    return (weir_grid){.groups = {groups, items}, .group_size = {group_size}};
}

#endif
