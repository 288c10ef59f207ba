/* The halo of a map whose pixels need only those in their own place. */
#ifndef COMMON_HALO_H
#define COMMON_HALO_H

#include <weir/operator.h>

static inline void no_halo(const weir_stage *stage, const weir_query *query, weir_region *region)
{
    (void)stage, (void)query, (void)region;
}

#endif
