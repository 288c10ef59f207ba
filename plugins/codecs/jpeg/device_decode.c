/* Decoding a batch on a device. Whatever is odd or damaged is left to the host, and its verdict. */
#include <stdlib.h>

#include "index.h"

typedef struct batch {
    scans scans;
    size_t next;
} batch;

static bool visit(void *user, const struct jpeg_decompress_struct *jpeg, int orientation)
{
    batch *self = user;
    return scans_add(&self->scans, self->next, jpeg, orientation);
}

static weir_status launch(weir_work *work, const scans *scans)
{
    size_t count = weir_work_count(work);
    weir_arg index = WEIR_MEMORY_ARG(weir_work_upload(work, scans->index.data, scans->index.size));
    weir_arg streams = WEIR_MEMORY_ARG(weir_work_upload(work, scans->streams, scans->stream_bytes));
    weir_arg pieces = WEIR_MEMORY_ARG(weir_work_scratch(work, scans->pieces * sizeof(piece)));
    weir_arg blocks = WEIR_MEMORY_ARG(weir_work_scratch(work, scans->blocks * sizeof(block)));
    weir_arg samples = WEIR_MEMORY_ARG(weir_work_scratch(work, scans->sample_bytes));

    weir_grid by_piece =
        grid_of(howmany(scans->most_pieces, PIECES_IN_GROUP), count, PIECES_IN_GROUP);
    weir_grid by_scan = grid_of(1, count, REPAIRERS);
    weir_grid by_block = grid_of(scans->most_groups, count, BLOCKS_IN_GROUP);
    weir_grid by_tile = grid_of(scans->most_tiles, count, PAINTERS);
    weir_work_launch(work, "guess", &by_piece, WEIR_ARGS(index, streams, pieces));
    weir_work_launch(work, "repair", &by_scan, WEIR_ARGS(index, streams, pieces));
    if (scans->lacks_slots)
        weir_work_launch(work, "assign_slots", &by_scan, WEIR_ARGS(index, streams, pieces));
    weir_work_launch(work, "record", &by_piece, WEIR_ARGS(index, streams, pieces, blocks));
    weir_work_launch(work, "decode_blocks", &by_block, WEIR_ARGS(index, streams, blocks, samples));
    return weir_work_launch(work, "paint", &by_tile, WEIR_ARGS(index, samples));
}

weir_status jpeg_device_decode(weir_work *work)
{
    size_t count = weir_work_count(work), room = 0;
    if (!suits_kernels(work))
        return WEIR_DROPPED;
    for (size_t i = 0; i < count; i++)
        room += span_of_file(weir_work_input(work, i, 0)).size + SCAN_OVERHEAD;
    batch self = {.scans.streams = weir_work_pinned(work, room)};
    if (!self.scans.streams)
        return weir_work_error(work)->status;
    for (size_t i = 0; i < count; i++)
        output_add(&self.scans.index, &(scan){.broken = true}, sizeof(scan));

    for (; self.next < count; self.next++)
        if (!jpeg_visit(weir_work_input(work, self.next, 0), weir_work_output(work, self.next),
                        visit, &self))
            weir_work_decline(work, self.next);
    bool ready = self.scans.blocks && !self.scans.index.failed;
    weir_status status = ready ? launch(work, &self.scans) : WEIR_DROPPED;
    free(self.scans.index.data);
    return status;
}
