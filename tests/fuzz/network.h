/* What the targets for models share. */
#ifndef FUZZ_NETWORK_H
#define FUZZ_NETWORK_H

#include "../../plugins/operators/neural/lower/network.h"
#include "fuzz.h"

/* Reads a model from the bytes, lowers it, and checks the launches. */
weir_status lower_model(graph (*read)(workspace *space, const char *path), const char *data,
                        size_t size, weir_error *error);

#endif
