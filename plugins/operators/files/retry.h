/* What `read` tells `write` of an input that failed in an earlier run, so that its output goes
 * where it was to go and harms nothing that the run protected. It is an attachment of text: the
 * input's number in that run, and RETRY_CONFLICT after it if the output's name belonged to another
 * file. */
#ifndef FILES_RETRY_H
#define FILES_RETRY_H

#include <stdlib.h>
#include <string.h>

#include <weir/item.h>

#define RETRY "files.retry"
#define RETRY_CONFLICT "!"

static inline int64_t original_index(const weir_item *item)
{
    const char *retry = weir_item_attachment(item, RETRY, NULL);
    return retry ? strtoll(retry, NULL, 10) : (int64_t)weir_item_input(item);
}

static inline bool had_conflict(const weir_item *item)
{
    const char *retry = weir_item_attachment(item, RETRY, NULL);
    return retry && strstr(retry, RETRY_CONFLICT);
}

#endif
