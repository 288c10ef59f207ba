/* What passes through the pipes between a Flink subtask and its worker. Parcel.java is the other
 * end.
 *
 * A parcel is a channel (4 bytes), a number (8), the sizes of a name and of data (4 each), all with
 * the high byte first, and then the name and the data.
 *
 *   To the worker     number             name               data
 *   the first                            the input folder   the folder for pictures that wait
 *   a file                               its key
 *   some lines        lines before them  their file's key   the lines
 *   unreadable lines  -1                 their file's key   the cause
 *   a window's result                                       its fields, as JSON
 *   an item                                                 as serialised
 *
 *   From the worker
 *   a report's line   1 at a new header  the header         the line
 *   a window's event  its time, in ms    its key, as JSON   its value, as a double
 *   an item                                                 as serialised
 *   a picture                            its name in OUT    the file in which it waits
 *
 * A failure is like a report's line. The end of a batch comes back after all that came of the
 * inputs before it. */
#ifndef EXPORT_WORKER_PARCEL_H
#define EXPORT_WORKER_PARCEL_H

#include <weir/stream.h>

/* The channels from 0 up are the outlets of the pipeline. */
enum {
    CHANNEL_INPUT = -1,
    CHANNEL_BATCH_END = -2,
    CHANNEL_FAILURE = -3,
    CHANNEL_PICTURE = -4,
};

/* Owns its name and its data, either of which may be NULL if it is to be sent empty. */
typedef struct parcel {
    int32_t channel;
    int64_t number;
    char *name, *data;
    size_t size; /* of the data */
} parcel;

/* Takes standard output for parcels alone; what else is printed there goes to standard error. From
 * now on the process ends as soon as nobody is reading, however busy it is. */
weir_status parcels_open(weir_error *error);
void parcels_close(void);

/* Puts a terminator after the name and the data. WEIR_END follows the last. `stage` is the source
 * that waits, or NULL before the run. */
weir_status parcel_receive(const weir_stage *stage, parcel *received, weir_error *error);
/* From any thread. */
void parcel_send(const parcel *sent);
void parcel_clear(parcel *parcel);

#endif
