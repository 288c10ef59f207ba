/* JPEG as libjpeg-turbo has it, with its slow integer DCT, fancy upsampling and standard tables. */
#ifndef CODECS_JPEG_H
#define CODECS_JPEG_H

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

/* Only after that, since the numbers of the messages depend on the library's version. */
#include <jerror.h>

#include "segments.h"

/* Turns libjpeg's errors into a jump to `escape`, with `error` filled in. */
typedef struct trap {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    weir_error *error;
} trap;

struct jpeg_error_mgr *trap_set(trap *trap, weir_error *error);
_Noreturn void trap_spring(j_common_ptr codec);

weir_status jpeg_probe(const weir_item *file, const weir_decoding *settings, weir_header *header,
                       weir_error *error);
weir_status jpeg_decode(const weir_item *file, const weir_decoding *settings, weir_item *image,
                        void *pixels, weir_error *error);
weir_status jpeg_encode(const weir_item *image, const weir_encoding *settings, weir_item *file,
                        weir_error *error);

/* huffman.c. The tables must be ones that libjpeg has accepted. */

extern const uint8_t zigzag[DCTSIZE2];

typedef struct code {
    uint32_t bits, length;
} code;

/* In the order of the table's symbols. Returns how many there are. */
size_t huffman_codes(const JHUFF_TBL *table, code codes[256]);

/* entropy.c. After jpeg_start_decompress, for a file of a single Huffman-coded scan. If reading
 * rows then jumps to the trap with ENTROPY_GAVE_UP, there is no error, and libjpeg must do it
 * alone. */

enum {
    ENTROPY_GAVE_UP = 2
};

bool entropy_take_over(j_decompress_ptr jpeg);
/* The next MCU, without libjpeg. Coefficient k of the stream goes to `places[k]` from its block's
 * start, among zeros. `blocks` may be NULL. */
void entropy_read(j_decompress_ptr jpeg, JBLOCKROW *blocks, const uint8_t places[DCTSIZE2]);
_Noreturn void entropy_give_up(j_decompress_ptr jpeg);
/* Goes through the rest of the stream, only to see that it is sound. No more rows can be read. */
void entropy_finish(j_decompress_ptr jpeg);

/* rows.c */
void rows_read_all(j_decompress_ptr jpeg, size_t stride, uint8_t *pixels);
/* Whether `part` is worth reading by itself, and would then have the same pixels. */
bool rows_may_crop(const struct jpeg_decompress_struct *jpeg, weir_region part);
void rows_read_part(j_decompress_ptr jpeg, weir_region part, size_t stride, uint8_t *pixels);

/* For the device forms, libjpeg does all but the pixels, and a visitor sees how it is set up. Both
 * are false if that is, or if the file is no plain one of a single Huffman-coded scan. */

typedef bool (*decoder_visitor)(void *user, const struct jpeg_decompress_struct *jpeg,
                                int orientation);
typedef bool (*encoder_visitor)(void *user, const struct jpeg_compress_struct *jpeg);

/* Attaches the metadata to `image`. */
bool jpeg_visit(const weir_item *file, weir_item *image, decoder_visitor visit, void *user);
/* Up to the first byte of the scan. The caller frees the header's data either way. */
bool jpeg_write_header(const weir_item *image, const weir_encoding *settings, output *header,
                       encoder_visitor visit, void *user);

#endif
