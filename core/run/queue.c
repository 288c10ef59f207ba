/* First-in, first-out queues of parcels. */
#include <stdlib.h>

#include "run/journal/journal.h"

static size_t parcel_bytes(const parcel *parcel)
{
    return parcel->item ? weir_shape_size(&parcel->item->shape) : 0;
}

void queue_add(queue *queue, parcel *parcel)
{
    *(queue->first ? &queue->last->next : &queue->first) = parcel;
    queue->last = parcel;
    queue->count++;
    queue->barriers += is_barrier(parcel);
    queue->bytes += parcel_bytes(parcel);
}

parcel *queue_take(queue *queue)
{
    parcel *parcel = queue->first;
    if (parcel) {
        queue->first = parcel->next;
        queue->count--;
        queue->barriers -= is_barrier(parcel);
        queue->bytes -= parcel_bytes(parcel);
    }
    return parcel;
}

void queue_clear(queue *queue)
{
    while (queue->first)
        parcel_free(queue_take(queue));
}

void queue_clear_unloaded(queue *queue)
{
    for (size_t left = queue->count; left; left--) {
        parcel *parcel = queue_take(queue);
        parcel->next = NULL;
        if (parcel->item && parcel->item->buffer)
            queue_add(queue, parcel);
        else
            parcel_free(parcel);
    }
}

void parcel_free(parcel *parcel)
{
    if (!parcel)
        return;
    weir_item_free(parcel->item);
    receipt_free(parcel->receipt);
    free(parcel->message);
    free(parcel);
}
