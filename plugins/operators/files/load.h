/* Getting a file's bytes. Nothing is ever opened but a regular file, or a pipe as a stream. */
#ifndef FILES_LOAD_H
#define FILES_LOAD_H

#include "paths.h"

#define LARGEST_FILE ((size_t)1 << 32)

enum {
    TELLING_SIZE = 64
}; /* bytes at the start of a file that show its format */

/* -1 on failure, which is WEIR_FAILED. */
int open_regular(const char *path, struct stat *status, weir_error *error);
bool is_pipe(const char *path);
/* For an inlet. Like open_regular, but also takes a pipe, whose writer may be yet to come. */
int open_stream(const char *path, weir_error *error);
/* Gives the item a payload of that many bytes of an open file. */
weir_status load_bytes(int file, size_t size, weir_item *item, weir_error *error);
/* The same from its path. Of a large file that no codec knows, reads the start. */
weir_status load_file(const weir_stage *stage, weir_item *item, weir_error *error);
/* Whether the item's file is there, and has not changed since it was emitted. */
bool is_as_stamped(const weir_item *item);
/* Up to `size` bytes from the start of a file; 0 if it cannot be read. */
size_t load_start(const char *path, void *start, size_t size);

#endif
