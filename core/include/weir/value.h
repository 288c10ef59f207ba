/* Typed values: the fields of an item, and what the engine reports about itself. */
#ifndef WEIR_VALUE_H
#define WEIR_VALUE_H

#include <weir/types.h>

/* Reference-counted. A value is not changed once it has been stored in another or in an item. */
typedef struct weir_value weir_value;

typedef enum weir_value_type {
    WEIR_VALUE_NULL,
    WEIR_VALUE_BOOL,
    WEIR_VALUE_INT,
    WEIR_VALUE_REAL,
    WEIR_VALUE_TEXT,
    WEIR_VALUE_LIST,
    WEIR_VALUE_RECORD,
} weir_value_type;

/* NULL means out of memory. The functions that store a value accept that, and return false. */
WEIR_API weir_value *weir_bool(bool value);
WEIR_API weir_value *weir_int(int64_t value);
WEIR_API weir_value *weir_real(double value);     /* null unless finite */
WEIR_API weir_value *weir_text(const char *text); /* bytes that are not UTF-8 become U+FFFD */
WEIR_API weir_value *weir_list(void);
WEIR_API weir_value *weir_record(void);
/* Another reference, to store or to free. Takes NULL. */
WEIR_API weir_value *weir_value_share(const weir_value *value);
WEIR_API void weir_value_free(weir_value *value);

/* Both take over `value`, also when they fail. */
WEIR_API bool weir_list_add(weir_value *list, weir_value *value);
WEIR_API bool weir_record_set(weir_value *record, const char *name, weir_value *value);

/* A missing value, or one of another type, reads as zero or NULL. */
WEIR_API weir_value_type weir_type_of(const weir_value *value);
WEIR_API bool weir_as_bool(const weir_value *value);
WEIR_API int64_t weir_as_int(const weir_value *value);
WEIR_API double weir_as_real(const weir_value *value); /* of an integer too */
WEIR_API const char *weir_as_text(const weir_value *value);
WEIR_API size_t weir_count_of(const weir_value *value); /* of a list or a record */
WEIR_API const weir_value *weir_list_get(const weir_value *list, size_t index);
WEIR_API const weir_value *weir_record_get(const weir_value *record, const char *name);
/* Follows a path such as "labels[0].score". */
WEIR_API const weir_value *weir_value_at(const weir_value *value, const char *path);
/* Names keep the order in which they were set. Pass NULL for the first; NULL follows the last. */
WEIR_API const char *weir_record_next(const weir_value *record, const char *name);

/* The whole text must be one finite decimal number, with a point whatever the locale. */
WEIR_API bool weir_parse_real(const char *text, double *value);

/* One line of JSON, whatever the locale. The caller frees it. */
WEIR_API char *weir_to_json(const weir_value *value);
/* NULL if the text is not JSON. */
WEIR_API weir_value *weir_from_json(const char *text, size_t length);

#endif
