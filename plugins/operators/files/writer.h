/* A sink of files, such as `write`: all of it but what is in the files. */
#ifndef FILES_WRITER_H
#define FILES_WRITER_H

#include <weir/operator.h>

#include "outlet.h"
#include "publish.h"

/* clang-format off */
#define WRITER_PARAMS \
    {"dir", WEIR_TEXT, "A folder inside OUT; takes the same {names} as name", .fallback = ""}, \
    {"name", WEIR_TEXT, \
     "Instead of the key; takes {folder}, {stem}, {ext}, {index}, {part} and fields", \
     .fallback = NULL}
/* clang-format on */

typedef enum writer_target {
    TO_FOLDER,
    TO_FILE,
    TO_STREAM
} writer_target;

/* The stage's state begins with this. */
typedef struct writer {
    /* Set by the operator. It goes by no more of the item than its key. */
    const char *(*extension_for)(const weir_stage *stage, const weir_item *item);

    char *template; /* dir and name together */
    writer_target target;
    publisher publisher;
    bool began, unwanted;
    outlet outlet;
    draft *video;           /* the file that the outlet goes to, unless that is standard output */
    weir_item *first_frame; /* stands for that */
} writer;

/* The extension of OUT, if one input goes to one sink and OUT could be its output; or "". */
const char *writer_file_extension(const weir_stage *stage);

/* For the members of weir_operator and weir_sink that have these names. */

/* `name_has_format` if the key `name` ends in an extension that is to stay. This already calls
 * `extension_for`. */
weir_status writer_prepare(weir_stage *stage, bool name_has_format, weir_error *error);
/* `target` says what OUT is, unless that is "-". */
weir_status writer_open(weir_stage *stage, writer_target target, weir_error *error);
weir_status writer_begin(weir_stage *stage, weir_error *error);
void writer_release(weir_stage *stage);
weir_status writer_screen(weir_stage *stage, const weir_item *item, weir_error *error);
bool writer_recall(weir_stage *stage, const weir_item *item, const char *notes, size_t size);
/* The payload is the file's bytes. */
weir_status writer_draft(weir_stage *stage, const weir_item *file, void **result,
                         weir_error *error);
/* The file is a header, and then the payload as it lies. Not for TO_STREAM. */
weir_status writer_draft_after(weir_stage *stage, const void *header, size_t header_size,
                               const weir_item *item, void **result, weir_error *error);
void writer_discard(weir_stage *stage, void *draft);
weir_status writer_approve(weir_stage *stage, const weir_item *item, const void *written,
                           weir_error *error);
weir_status writer_commit(weir_stage *stage, const weir_item *item, void *written,
                          weir_error *error);
weir_status writer_mark(weir_stage *stage, const weir_marker *marker, weir_error *error);

#endif
