/* The files and folders that the programs make for themselves. */
#ifndef COMMON_FILES_H
#define COMMON_FILES_H

#include <limits.h>
#include <stdio.h>

#include <weir/weir.h>

/* The file appears whole or not at all. */
weir_status save_whole(const char *path, void (*print)(FILE *file, const void *what),
                       const void *what, weir_error *error);
/* Those that lead to the last name in `path`. */
weir_status make_parents(const char *path, weir_error *error);

/* A new folder whose name begins with `stem`; in TMPDIR if `parent` is NULL. */
weir_status make_scratch(const char *parent, const char *stem, char folder[PATH_MAX],
                         weir_error *error);
/* With all that is in it, following no link. Gives the bytes of its files. */
double remove_folder(const char *path);

#endif
