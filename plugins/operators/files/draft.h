/* Outputs that are written under a hidden name, in the folder where they are to be. */
#ifndef FILES_DRAFT_H
#define FILES_DRAFT_H

#include <sys/uio.h>

#include <weir/stream.h>

typedef struct draft {
    char *name, *temporary;
} draft;

/* An empty one, for the caller to fill and close. */
weir_status draft_open(const weir_stage *stage, const char *name, draft **opened, int *file,
                       weir_error *error);
weir_status draft_write(const weir_stage *stage, const char *name, const struct iovec *parts,
                        size_t count, draft **written, weir_error *error);
/* Removes the file too, unless `temporary` is NULL. */
void draft_discard(draft *draft);
/* After a crash, removes those that this journal's runs left in a folder, or `deep` below it. */
void drafts_sweep(const weir_stage *stage, const char *folder, bool deep);

/* From errno. Trouble with one name fails that item. Trouble with the disk would fail them all. */
weir_status cannot_write(const char *name, weir_error *error);
/* False leaves the cause in errno. */
bool write_fully(int file, const void *data, size_t size);

#endif
