/* The layout of the model cache. */
#ifndef WEIR_HUB_CACHE_H
#define WEIR_HUB_CACHE_H

#include <limits.h>

#include "hub.h"

#define HUB_ONNX "model.onnx"
#define HUB_SAFETENSORS "model.safetensors"
#define HUB_REVISION ".revision" /* names the commit that the folder's files are from */
#define HUB_WAY_OUT "put the model's files in a folder and set model = FOLDER"

enum {
    HUB_HASH_SIZE = 65 /* for a commit or a checksum in hexadecimal */
};

/* False, with errno set, if the path does not fit. */
bool hub_path(char path[PATH_MAX], const char *format, ...) WEIR_PRINTF(2, 3);
/* Where the model belongs, whether it is there or not. */
weir_status hub_locate(const char *name, char folder[PATH_MAX], weir_error *error);
/* Empty if the folder names none. */
void hub_read_revision(const char *folder, char revision[HUB_HASH_SIZE]);

#endif
