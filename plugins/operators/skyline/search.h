/* Finding and drawing the horizons of a batch on the device. */
#ifndef SKYLINE_SEARCH_H
#define SKYLINE_SEARCH_H

#include "cells.h"

/* Enqueues it all, and returns the memory that will hold an int32_t for each column of pixels. */
weir_memory *search_horizons(weir_work *work, const cell_layout *layouts, cell_extent extent);

#endif
