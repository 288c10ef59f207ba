/* Finding a file's codec, and reading its header. */
#ifndef HOST_DECODE_H
#define HOST_DECODE_H

#include <weir/codec.h>

/* Refuses a size that cannot be, or that `settings` does not allow. */
weir_status probe_file(const weir_item *file, const weir_decoding *settings,
                       const weir_codec **codec, weir_header *header, weir_error *error);

#endif
