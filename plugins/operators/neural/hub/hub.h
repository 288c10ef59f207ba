/* Models from the Hugging Face hub, kept in $XDG_CACHE_HOME/weir/models/OWNER/NAME.
 *
 * A model's folder holds model.onnx with its external data or else model.safetensors, and
 * config.json and preprocessor_config.json if the hub has them. Any thread may call these. */
#ifndef WEIR_HUB_H
#define WEIR_HUB_H

#include <weir/value.h>

typedef struct hub_watcher {
    /* Called often, on the pulling thread; false cancels. `done` and `total` are bytes of `file`.
     * While the pull waits, for the hub or for another pull, `total` is 0 and `file` the model. */
    bool (*progress)(void *user, const char *file, uint64_t done, uint64_t total);
    void *user;
} hub_watcher;

/* OWNER/NAME as the hub allows it, which cannot lead out of the cache. */
bool hub_is_name(const char *text);
/* The folder of a completely pulled model, for the caller to free, or NULL. Uses no network. */
char *hub_find(const char *name);
/* Fetches the model unless hub_find has it. `watcher` may be NULL; the caller frees `*folder`.
 * WEIR_INVALID: the hub offers this user no such model. WEIR_END: cancelled. Both fill `error`. */
weir_status hub_pull(const char *name, const hub_watcher *watcher, char **folder,
                     weir_error *error);
/* The pulled models by name: records of `name`, `format`, `bytes`, `revision` and `folder`. */
weir_status hub_list(weir_value **models, weir_error *error);

#endif
