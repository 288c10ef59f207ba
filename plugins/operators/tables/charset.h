/* A file's bytes as UTF-8. */
#ifndef TABLES_CHARSET_H
#define TABLES_CHARSET_H

#include "../common/numeral.h"

bool is_charset(const char *name);
/* With no name, it is UTF-16 or UTF-32 by its mark, else UTF-8 if it can be, else Windows-1252.
 * `text` has no mark and no zero byte. It lies in `bytes` or in `*made`, which the caller frees. */
weir_status charset_decode(span bytes, const char *name, span *text, char **made,
                           weir_error *error);
bool is_ascii(span bytes);

#endif
