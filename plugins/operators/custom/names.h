/* Which of the names in a user's code must be kept apart from those of the program around it. */
#ifndef CUSTOM_NAMES_H
#define CUSTOM_NAMES_H

#include "../../common/token.h"

/* A set. The caller frees `list`. */
typedef struct names {
    token *list;
    size_t count;
    bool out_of_memory;
} names;

bool names_have(const names *names, const token *name);

/* The macros that the code defines, and whatever else in it could be a macro of ours. */
names find_macro_names(const char *code);
/* What the code declares outside its functions. */
names find_file_names(const char *code);

#endif
