/* A private copy of a plugin's own files, so that what is compiled is exactly what was hashed. */
#ifndef HOST_SNAPSHOT_H
#define HOST_SNAPSHOT_H

#include "base/text.h"
#include "host/compiler.h"

enum {
    LARGEST_SOURCE = 64 << 20 /* bytes */
};

typedef struct snapshot {
    char *root;        /* in TMPDIR. Each copy lies below it, at its original's absolute path */
    word_list sources; /* those paths */
    hash contents;     /* theirs, in that order */
} snapshot;

/* Free it whatever the result, which removes the folder. */
weir_status snapshot_begin(snapshot *snapshot, weir_error *error);
void snapshot_free(snapshot *snapshot);

/* Copies a file that the compiler has listed. For NAME.cl.h, which need not exist, it embeds
 * NAME.cl as embed-kernel does. One that is not found is left for the compiler to complain of. */
weir_status snapshot_add(snapshot *snapshot, const char *listed, weir_error *error);

/* An absolute path with no link or dot in its folder, for the caller to free. NULL if no regular
 * file is there, with the cause in errno. */
char *locate_source(const char *path);

#endif
