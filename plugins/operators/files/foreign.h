/* Image formats that may have no codec here, so that such a file fails by name instead of being
 * passed over in silence; and the names of videos. */
#ifndef FILES_FOREIGN_H
#define FILES_FOREIGN_H

#include <weir/types.h>

bool is_foreign_extension(const char *extension);
/* The name of a file's format, if it is known and no installed codec reads it; otherwise NULL. */
const char *foreign_format_of(const weir_engine *engine, const char *extension, const void *start,
                              size_t size);

bool is_mjpeg(const char *name);
/* Y4M or MJPEG, whose frames simply follow one another. */
bool is_stream(const char *name);
/* Of a video that takes FFmpeg. */
bool is_container_extension(const char *extension);

#endif
