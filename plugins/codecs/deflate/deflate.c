/* A zlib stream around our own blocks, or from zlib itself. */
#define ZLIB_CONST
#include <stdlib.h>
#include <zlib.h>

#include "block.h"

enum {
    FAST_HEADER = 0x7801,
    SMALL_LEVEL = 7,
};

struct deflater {
    z_stream zlib;
    block *block; /* NULL where zlib does the work */
    bool began;
    uLong checksum;
    bits pending;
};

deflater *deflater_new(weir_compression compression)
{
    deflater *self = calloc(1, sizeof *self);
    if (self && compression == WEIR_COMPRESSION_FAST && (self->block = malloc(sizeof(block))))
        return self;
    if (self && compression == WEIR_COMPRESSION_SMALL &&
        deflateInit2(&self->zlib, SMALL_LEVEL, Z_DEFLATED, MAX_WBITS, MAX_MEM_LEVEL, Z_FILTERED) ==
            Z_OK)
        return self;
    free(self);
    return NULL;
}

static void add_small(z_stream *zlib, span data, bool last, output *output)
{
    zlib->next_in = data.data;
    zlib->avail_in = (uInt)data.size;
    do {
        if (!output_reserve(output, DEFLATE_BLOCK))
            return;
        zlib->next_out = output->data + output->size;
        zlib->avail_out = DEFLATE_BLOCK;
        deflate(zlib, last ? Z_FINISH : Z_NO_FLUSH);
        output->size += DEFLATE_BLOCK - zlib->avail_out;
    } while (!zlib->avail_out);
    if (last)
        deflateReset(zlib);
}

static void add_fast(deflater *self, span data, bool last, output *output)
{
    if (!self->began) {
        output_add_big_endian(output, FAST_HEADER, 2);
        block_start_stream(self->block);
        self->checksum = 1;
    }
    for (span part; data.size; data = span_from(data, part.size)) {
        part = span_part(data, 0, MIN(data.size, DEFLATE_BLOCK));
        self->checksum = adler32_z(self->checksum, part.data, part.size);
        block_parse(self->block, part);
        block_write(self->block, part, last && part.size == data.size, &self->pending, output);
    }
    if (last)
        output_add_big_endian(output, (uint32_t)self->checksum, 4);
    self->began = !last;
}

void deflater_add(deflater *self, span data, bool last, output *output)
{
    if (self->block)
        add_fast(self, data, last, output);
    else
        add_small(&self->zlib, data, last, output);
}

void deflater_free(deflater *self)
{
    if (!self)
        return;
    deflateEnd(&self->zlib);
    free(self->block);
    free(self);
}
