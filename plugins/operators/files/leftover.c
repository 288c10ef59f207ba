/* Outputs that a killed run put in place. An intent is "INODE TIME /NAME", with the name below OUT;
 * the first two show that the file is still the one that was meant. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "leftover.h"

/* Otherwise the rerun replaces the same name anyway. */
static bool needs_intents(const weir_stage *stage)
{
    const weir_request *request = weir_stage_request(stage);
    return request->resume &&
           (request->existing != WEIR_EXISTING_REPLACE || !weir_stage_recalls(stage));
}

/* Of the file that is `now` under another name. */
static bool describe(const weir_stage *stage, const char *now, const char *name, char *intent,
                     size_t size)
{
    struct stat status;
    return lstat(now, &status) == 0 &&
           snprintf(intent, size, "%ju %" PRId64 " /%s", (uintmax_t)status.st_ino,
                    stamp_from(&status).modified, relative_to_output(stage, name).text) > 0;
}

weir_status leftover_foretell(const weir_stage *stage, const weir_item *item, const draft *draft,
                              const char *name, weir_error *error)
{
    char intent[PATH_MAX + 64];
    if (!needs_intents(stage) || !describe(stage, draft->temporary, name, intent, sizeof intent))
        return WEIR_OK;
    return weir_stage_intend(stage, item, intent, error);
}

path leftover_of(const weir_stage *stage, const weir_item *item)
{
    path name = {0};
    const char *output = weir_stage_request(stage)->output;
    char *intent = weir_stage_intended(stage, item), found[PATH_MAX + 64];
    if (intent && output && strchr(intent, '/')) {
        name = in_output(stage, strchr(intent, '/') + 1);
        if (!describe(stage, name.text, name.text, found, sizeof found) ||
            strcmp(found, intent) != 0)
            path_cut(&name, 0);
    }
    free(intent);
    return name;
}
