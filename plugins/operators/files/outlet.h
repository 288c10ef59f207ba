/* Files, or the frames of a video, one after the other in a stream. */
#ifndef FILES_OUTLET_H
#define FILES_OUTLET_H

#include <weir/item.h>

/* Starts zeroed, but for the first two. */
typedef struct outlet {
    int descriptor;
    const char *name; /* for messages */
    char *header;     /* of Y4M, which is written once */
    weir_item *last;  /* frame */
    uint64_t missing; /* frames that have failed since */
} outlet;

/* Takes over `file`. The frame before it stands in for any that failed or were dropped, since
 * neither Y4M nor MJPEG has a way to keep time but counting. */
weir_status outlet_write(outlet *self, weir_item *file, weir_error *error);
/* Stands in for those that are missing at the end. */
weir_status outlet_finish(outlet *self, weir_error *error);
void outlet_free(outlet *self);

#endif
