/* What the files that call libclang share. */
#ifndef OFFLOAD_READER_H
#define OFFLOAD_READER_H

#include <clang-c/Index.h>

#include "tree.h"

typedef LIST(CXCursor) cursors;

typedef struct known_type {
    CXType original;
    type *made;
} known_type;

/* One for each file that is compiled. */
typedef struct reader {
    program *program;
    const char *path;
    CXTranslationUnit unit;
    const char *twin_text;
    LIST(known_type) types;
    variables globals;  /* so far */
    function *function; /* the one being read */
    cursors locals;     /* the declarations of its `locals` */
    CXFile last_file;
    source *last_source;
} reader;

/* cursors.c */
const char *string_of(CXString string);
cursors children_of(CXCursor parent);
source *source_at(program *program, const char *path);
void locate(reader *self, CXCursor cursor, node *node);
const type *read_type(reader *self, CXType original);
/* Makes it, the first time. */
variable *read_variable(reader *self, CXCursor declaration);
/* The same for a function or a global in every file that can see it. */
const char *identity_of(const reader *self, CXCursor declaration);

/* convert.c. `twin` is the same code in `twin_text`, or the null cursor. */
node *read_node(reader *self, CXCursor cursor, CXCursor twin);

#endif
