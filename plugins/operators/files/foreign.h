/* Image formats that may have no codec here, so that such a file fails by name instead of being
 * passed over in silence. */
#ifndef FILES_FOREIGN_H
#define FILES_FOREIGN_H

#include <stdbool.h>
#include <stddef.h>

bool is_foreign_extension(const char *extension);
/* The format's name, or NULL. */
const char *foreign_format_of(const void *start, size_t size);

#endif
