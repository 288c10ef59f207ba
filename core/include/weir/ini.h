/* Files of a program's own in the syntax of pipelines, with the same checks and messages. */
#ifndef WEIR_INI_H
#define WEIR_INI_H

#include <weir/operator.h>

typedef struct weir_ini weir_ini;

/* Checks syntax alone. */
WEIR_API weir_status weir_ini_open(const char *path, weir_ini **ini, weir_error *error);
WEIR_API void weir_ini_free(weir_ini *ini);

/* Its name; NULL past the last. */
WEIR_API const char *weir_ini_section(const weir_ini *ini, size_t section);
/* For keys that the user names: each as it is written, and its value. NULL past the last. */
WEIR_API const char *weir_ini_entry(const weir_ini *ini, size_t section, size_t index,
                                    const char **value);
WEIR_API bool weir_ini_has(const weir_ini *ini, size_t section, const char *key);
/* Checks a section against a table, and gives a record, for the caller to free, of the keys that
 * are given or have a fallback. A choice reads as its index, and a list of numbers as text. */
WEIR_API weir_status weir_ini_keys(const weir_ini *ini, size_t section, weir_params params,
                                   weir_value **values, weir_error *error);
/* Puts "FILE:LINE: " before an error that is already set: the key's line, or with NULL the
 * section's. */
WEIR_API weir_status weir_ini_blame(const weir_ini *ini, size_t section, const char *key,
                                    weir_error *error);

/* Adds `; did you mean "NAME"?` to an error, if one of `names`, between commas, is near. */
WEIR_API weir_status weir_error_suggest(weir_error *error, const char *typo, const char *names);

#endif
