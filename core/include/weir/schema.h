/* What the code that `weir schema` generates is built on. Programs call its typed wrappers.
 *
 * A kernel's input and its result are tables. The first column of each is the model's counts: the
 * objects of each entity, and then the members of all the lists of each attribute. For each
 * attribute that the kernel declares there follow where its lists start, if it has any, and then
 * its values, in the input if it is read and in the result if it is written. */
#ifndef WEIR_SCHEMA_H
#define WEIR_SCHEMA_H

#include <weir/operator.h>

enum {
    WEIR_NONE = -1, /* the index of a null reference */
    WEIR_MAX_COUNTS = 256,
    WEIR_MAX_ATTRIBUTES = 128,   /* that one kernel declares */
    WEIR_SCHEMA_ALIGNMENT = 128, /* of columns, which is what a GPU fetches at once */
};

typedef enum weir_trait {
    WEIR_READ = 1,
    WEIR_WRITTEN = 2,
    WEIR_MANY = 4,
    WEIR_REFERENCE = 8, /* a pointer in an object, and an index in a table */
    WEIR_TRUTH = 16,    /* a bool in an object, and a byte in a table */
} weir_trait;

typedef struct weir_entity {
    const char *name;
    size_t size; /* of an object */
} weir_entity;

typedef struct weir_attribute {
    const char *name; /* with its entity's, as in City.ways */
    weir_sample sample;
    uint32_t traits;
    uint32_t entity, target, total; /* places among the counts */
    size_t offset, count_offset;    /* in an object */
    size_t reserved[2];
} weir_attribute;

/* A model as one kernel sees it. */
typedef struct weir_schema {
    size_t size;
    const char *name;
    const weir_entity *entities;
    size_t entity_count, list_count;
    const weir_attribute *attributes;
    size_t attribute_count;
} weir_schema;

/* Below, `counts` are the model's, as uint64_t, and `columns` has room for all but the first. */

/* Makes the payload an input whose columns are for the caller to fill. */
WEIR_API weir_status weir_schema_allocate(const weir_schema *schema, weir_item *item,
                                          const void *counts, void **columns, weir_error *error);
/* Checks a result, references and all, and finds its columns, which last as long as it does. */
WEIR_API weir_status weir_schema_read(const weir_schema *schema, const weir_item *result,
                                      void *counts, const void **columns, weir_error *error);

/* Objects of one entity that lie side by side. */
typedef struct weir_objects {
    void *first;
    size_t count;
} weir_objects;

/* Which object got which index. */
typedef struct weir_packing weir_packing;

/* Makes the payload an input from the `given` objects of each entity, whose indices are their
 * places, and from all others that the references which are read lead to. `packing` is for the
 * caller to free, or NULL if it is not wanted. */
WEIR_API weir_status weir_schema_pack(const weir_schema *schema, weir_item *item,
                                      const weir_objects *given, weir_packing **packing,
                                      weir_error *error);
/* Stores what the kernel wrote in the objects that were packed. On failure none has changed. */
WEIR_API weir_status weir_unpack(const weir_packing *packing, const weir_item *result,
                                 weir_error *error);
/* The same for the result of a later kernel of the same model. */
WEIR_API weir_status weir_schema_unpack(const weir_schema *schema, const weir_packing *packing,
                                        const weir_item *result, weir_error *error);
WEIR_API void weir_packing_free(weir_packing *packing);

/* For the operator's `shape`. It fails an item that is not a sound input. */
WEIR_API weir_status weir_schema_shape(const weir_schema *schema, const weir_item *item,
                                       const weir_shape *input, weir_shape *output,
                                       weir_error *error);
/* Zeros for an item that is not of this model. */
WEIR_API void weir_schema_counts(const weir_schema *schema, const weir_item *item, void *counts);
/* For the start of its `enqueue`: has the results describe themselves, and finds the largest of
 * each count in the batch. An error is the work's. */
WEIR_API void weir_schema_begin(const weir_schema *schema, weir_work *work, void *largest);

#endif
