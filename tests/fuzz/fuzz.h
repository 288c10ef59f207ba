/* What the fuzz targets share. Each is a program that defines `fuzz`. */
#ifndef FUZZ_H
#define FUZZ_H

#include <stdlib.h>
#include <string.h>

#include <weir/operator.h>
#include <weir/plugin.h>
#include <weir/weir.h>

/* Gives the bytes to a parser, uses what it makes of them, and returns its verdict. */
weir_status fuzz(const char *data, size_t size, weir_error *error);

/* For a promise that no input may break. */
#define EXPECT(condition) ((condition) ? (void)0 : broken(#condition, __FILE__, __LINE__))
_Noreturn void broken(const char *promise, const char *file, int line);

/* Has the program's own plugin, if it defines one, and no other. */
weir_engine *fuzz_engine(void);
/* The caller frees these. */
weir_item *new_item(void);
weir_item *as_file_item(const char *data, size_t size);
char *as_string(const char *data, size_t size);
/* The path of a file in memory, which holds the bytes until the next call. */
const char *as_path(const char *data, size_t size);
/* Reads every byte, so that AddressSanitizer sees a span that is too long. */
void touch(const void *data, size_t size);

/* codec.c. Probes and decodes a file, and selects its metadata as an encoder would. */
weir_status decode_image(const char *data, size_t size, weir_error *error);

/* stages.c. Builds the graph, and frees the pipeline. */
weir_status check_pipeline(weir_pipeline *pipeline, weir_error *error);

#endif
