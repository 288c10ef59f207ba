/* The size of a work-group, for kernels whose work-items stride over a tile. */
#ifndef OPERATORS_GROUP_H
#define OPERATORS_GROUP_H

#include <weir/work.h>

static inline size_t group_size(const weir_work *work)
{
    const weir_device_info *device = weir_work_device(work);
    return device->type == WEIR_CPU       ? 1
           : device->max_group_size < 128 ? device->max_group_size
                                          : 128;
}

#endif
