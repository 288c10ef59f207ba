/* A zlib stream of our own blocks and, where asked for and shorter, of zlib's. */
#define ZLIB_CONST
#include <stdlib.h>
#include <zlib.h>

#include "block.h"

enum {
    HEADER = 0x7801,
    ZLIB_LEVEL = 7,
    ALIGNING_SIZE = 6, /* bytes at most */
};

struct deflater {
    bool small, began;
    uLong checksum;
    bits pending;
    z_stream zlib; /* sees every block, so that its matches may reach into any of them */
    uint8_t attempt[2 * DEFLATE_BLOCK];
    block block;
};

deflater *deflater_new(weir_compression compression)
{
    deflater *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    memset(self, 0, offsetof(deflater, attempt));
    self->small = compression == WEIR_COMPRESSION_SMALL;
    if (!self->small || deflateInit2(&self->zlib, ZLIB_LEVEL, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL,
                                     Z_DEFAULT_STRATEGY) == Z_OK)
        return self;
    free(self);
    return NULL;
}

/* Whole bytes. */
static span ask_zlib(deflater *self, span data, bool last)
{
    z_stream *zlib = &self->zlib;
    zlib->next_in = data.data;
    zlib->avail_in = (uInt)data.size;
    zlib->next_out = self->attempt;
    zlib->avail_out = sizeof self->attempt;
    deflate(zlib, last ? Z_FINISH : Z_SYNC_FLUSH);
    span result = {self->attempt, sizeof self->attempt - zlib->avail_out};
    if (last)
        deflateReset(zlib);
    return result;
}

static void add_block(deflater *self, span data, bool last, output *output)
{
    size_t start = output->size;
    bits before = self->pending;
    self->checksum = adler32_z(self->checksum, data.data, data.size);
    block_parse(&self->block, data);
    block_write(&self->block, data, last, &self->pending, output);
    if (!self->small)
        return;
    span theirs = ask_zlib(self, data, last);
    if (start + ALIGNING_SIZE + theirs.size >= output->size)
        return;
    output->size = start;
    self->pending = (bits){0};
    if (before.count) { /* an empty stored block, whose three bits are zero, fills the byte */
        output_add(output, (uint8_t[]){(uint8_t)before.value, 0}, (before.count + 3 + 7) / 8);
        output_add_span(output, LITERAL("\0\0\xff\xff"));
    }
    output_add_span(output, theirs);
}

void deflater_add(deflater *self, span data, bool last, output *output)
{
    if (!self->began) {
        output_add_big_endian(output, HEADER, 2);
        block_start_stream(&self->block);
        self->checksum = 1;
    }
    for (span part; data.size; data = span_from(data, part.size)) {
        part = span_part(data, 0, MIN(data.size, DEFLATE_BLOCK));
        add_block(self, part, last && part.size == data.size, output);
    }
    if (last)
        output_add_big_endian(output, (uint32_t)self->checksum, 4);
    self->began = !last;
}

void deflater_free(deflater *self)
{
    if (self && self->small)
        deflateEnd(&self->zlib);
    free(self);
}
