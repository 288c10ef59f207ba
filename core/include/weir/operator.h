/* The ABI of operators: one descriptor each, with exactly one of its roles filled in.
 *
 * Unless a comment says "in order", a function is called from many threads at once. Inputs are
 * never changed. WEIR_FAILED from a function that handles one item fails that input alone; any
 * other error ends the run. After trouble with a device, a map or a draft may get an item again. */
#ifndef WEIR_OPERATOR_H
#define WEIR_OPERATOR_H

#include <weir/codec.h>
#include <weir/stream.h>

typedef enum weir_param_type {
    WEIR_INT,
    WEIR_FLOAT,
    WEIR_BOOL,
    WEIR_CHOICE,
    WEIR_TEXT,
    WEIR_PATH,    /* text, made relative to the pipeline's file */
    WEIR_SIZE,    /* bytes, with an optional K, M or G; read as an integer */
    WEIR_COLOR,   /* a name, #rrggbb or #rrggbbaa; read as the integer 0xrrggbbaa */
    WEIR_NUMBERS, /* separated by blanks, commas, semicolons or slashes; the limits are for each */
} weir_param_type;

/* One key. Parsing, checks and help text all come from this. */
typedef struct weir_param {
    const char *name; /* lower case; a final "." makes it a family, as in param.NAME */
    weir_param_type type;
    const char *help;
    const char *fallback; /* as a user would write it; a choice falls back on its first */
    double min, max;      /* no limit if both are zero */
    const char *choices;  /* separated by commas */
    bool required;
    bool tunable;    /* an integer that changes only speed, so that a plan may choose it */
    bool incidental; /* changes no result, so that a journal does not redo work for it */
} weir_param;

/* A table that ends with {0}. */
typedef struct weir_params {
    const weir_param *table;
    size_t element_size;
} weir_params;

/* clang-format off */
#define WEIR_PARAMS(table) {(table), sizeof((table)[0])}
/* clang-format on */

typedef struct weir_ports {
    /* A mask of payloads for each input; all zero means one image. Several make a join. */
    uint32_t takes[WEIR_MAX_PORTS];
    uint32_t gives;   /* zero means what the first input is */
    bool fields_only; /* never looks at a payload, so that it need not come to the host */
    bool many;        /* may emit several items for one; the engine numbers the parts */
    bool renames;     /* may change an item's key */
    void *reserved[12];
} weir_ports;

typedef struct weir_source {
    /* Emits every input, on a thread of its own. Without it, weir_run_push feeds the stage. */
    weir_status (*produce)(weir_stage *stage, weir_emitter *out, weir_error *error);
    /* The rest is optional. Wakes a `produce` that is waiting, once the run is stopping. */
    void (*interrupt)(weir_stage *stage);
    /* Fetches the payload of an item that was emitted without one. WEIR_DROPPED withdraws the
     * input, which counts as skipped and stays out of the journal. */
    weir_status (*load)(weir_stage *stage, weir_item *item, weir_error *error);
    /* Returns true to have the engine decode payloads of bytes into images. */
    bool (*decoding)(const weir_stage *stage, weir_decoding *settings);
    /* How many inputs there will be, for a progress bar. Runs beside `produce`. */
    uint64_t (*count)(weir_stage *stage);
    /* See weir_stage_is_input. */
    bool (*owns)(weir_stage *stage, const char *path);
    /* With WEIR_CONSUMES, in order: all that came of a stamped input is durable. WEIR_OK if the
     * input is now gone, so that the journal forgets it; WEIR_DROPPED if it stays. */
    weir_status (*settled)(weir_stage *stage, const weir_item *item, bool failed,
                           weir_error *error);
    void *reserved[11];
} weir_source;

typedef enum weir_channels {
    WEIR_SAME_CHANNELS,
    WEIR_RGB,  /* gray is promoted */
    WEIR_GRAY, /* the result is in r */
} weir_channels;

/* What a fragment promises about its results on integer samples, to save the engine work. */
typedef enum weir_range {
    WEIR_UNBOUNDED,
    WEIR_NOT_NEGATIVE, /* and finite */
    WEIR_EXACT,        /* whole numbers from 0 to the maximum */
} weir_range;

typedef struct weir_pointwise {
    /* Defines `apply(pixel *p, ...)`, whose further parameters are the keys that are numbers
     * (float for WEIR_FLOAT; int for WEIR_INT, WEIR_BOOL and WEIR_CHOICE; uint for WEIR_COLOR), in
     * table order. */
    const char *source;
    weir_channels channels;
    weir_range range;
    bool branches;     /* written over float, and run lane by lane */
    bool writes_alpha; /* otherwise alpha is left alone */
    /* Optional: changes the channels or the sample type in ways that `channels` cannot say. */
    void (*format)(const weir_stage *stage, weir_shape *shape);
    /* A CPU may give `real` more than LANES floats. Has no effect with `branches`. */
    bool any_lanes;
    void *reserved[11];
} weir_pointwise;

/* One implementation of a map in OpenCL C. Its keys that are numbers are defined as KEY_NAME. */
typedef struct weir_form {
    const char *source;
    /* Without it, the kernel `map` is launched, and finds its work with next_pixels(). */
    weir_enqueue enqueue;
    uint32_t devices;      /* a mask of the types of device that it suits; zero for all */
    const char *extension; /* one that the device must have */
    bool scalar;           /* LANES is 1 on a CPU too */
    /* Every pixel goes through load(), or store(), so pointwise stages may fuse into them. */
    bool fuses_load, fuses_store;
    /* Optional: sees all of an image before `enqueue` gets any of it, which matters in strips. What
     * it learns goes in weir_work_notes. */
    weir_enqueue survey;
} weir_form;

/* A table that ends with {0}; the first form that suits the device is used. */
typedef struct weir_forms {
    const weir_form *table;
    size_t element_size;
} weir_forms;

#define WEIR_FORMS(table) WEIR_PARAMS(table)

/* What a question about one of a map's inputs is asked of. */
typedef struct weir_query {
    size_t size;
    size_t port;
    const weir_item *item; /* for its identity and fields */
    const weir_shape *input;
    const weir_shape *output; /* NULL in `needs` and `reads` */
} weir_query;

typedef struct weir_map {
    weir_forms forms;
    /* Host code, used where no form suits. Gets an item for each port; emits any number. */
    weir_status (*process)(weir_stage *stage, const weir_item *const *inputs, weir_emitter *out,
                           weir_error *error);

    /* For forms. `output` starts as the first input's shape; `item` is that input, for fields. */
    weir_status (*shape)(const weir_stage *stage, const weir_item *item, const weir_shape *inputs,
                         weir_shape *output, weir_error *error);
    bool passes;  /* the kernels only measure: the output shares the first input's payload */
    bool refines; /* `shape` is an upper bound, and the kernels shrink the output's frame */
    /* What it means when a kernel sets a frame's status to 1, 2 and so on. Ends with NULL. */
    const char *const *failures;

    /* Lets large images go in strips: turns a region of the output into the one needed of an input,
     * which the engine then clips to the image. A strip is whole rows of the output, unless one
     * row is too large or needs a slanting band of the input: it may then be any rectangle. A map
     * that has a `survey` or `passes` always gets whole rows, from the top; the latter finds in its
     * output's frame the rows to measure. */
    void (*halo)(const weir_stage *stage, const weir_query *query, weir_region *region);
    /* Allows a reduced decode: lowers an input's sides to the least that the stage needs. */
    void (*needs)(const weir_stage *stage, const weir_query *query, uint32_t *width,
                  uint32_t *height);
    /* Allows a partial decode: narrows `region`, which starts as all of an input, to the part that
     * the result depends on. The other pixels may then hold anything. */
    void (*reads)(const weir_stage *stage, const weir_query *query, weir_region *region);
    void *reserved[11];
} weir_map;

/* Host code that sees every item and marker in order, one call at a time. */
typedef struct weir_reduce {
    weir_status (*take)(weir_stage *stage, const weir_item *item, weir_emitter *out,
                        weir_error *error);
    weir_status (*mark)(weir_stage *stage, const weir_marker *marker, weir_emitter *out,
                        weir_error *error);
    void *reserved[12];
} weir_reduce;

typedef struct weir_sink {
    /* In order: makes the result visible, and frees `draft` whatever happens. WEIR_DROPPED counts
     * the input as skipped. After a `draft` function, the item has no payload here. */
    weir_status (*commit)(weir_stage *stage, const weir_item *item, void *draft, weir_error *error);
    /* The rest is optional. Does the slow part ahead of `commit`. */
    weir_status (*draft)(weir_stage *stage, const weir_item *item, void **draft, weir_error *error);
    /* In order, before any sink commits anything of the same input: the last chance to fail it
     * without a trace. */
    weir_status (*approve)(weir_stage *stage, const weir_item *item, const void *draft,
                           weir_error *error);
    /* Gets a draft instead of `commit`, when its input has failed or the run has. */
    void (*discard)(weir_stage *stage, void *draft);
    /* In order with `commit`. */
    weir_status (*mark)(weir_stage *stage, const weir_marker *marker, weir_error *error);
    /* Has the engine encode each image, so that the sink gets bytes. Called once with no item,
     * for `side`. */
    weir_status (*encoding)(const weir_stage *stage, const weir_item *item, weir_encoding *settings,
                            weir_error *error);
    /* Called as an input leaves its source, before it is loaded: in order, but beside `commit`, and
     * not behind a stage that makes other keys. The input is skipped if every sink returns
     * WEIR_DROPPED. A dry run does no more than this. */
    weir_status (*screen)(weir_stage *stage, const weir_item *item, weir_error *error);
    bool delivers; /* its results are for weir_run_pull */
    /* For an input that the journal has as done here, with what weir_stage_remember was given.
     * `recall` comes in place of `screen`, and returns false to have the input redone. `replay`
     * comes in place of the commits and the marker, if there are notes. */
    bool (*recall)(weir_stage *stage, const weir_item *item, const char *notes, size_t size);
    weir_status (*replay)(weir_stage *stage, const char *notes, size_t size, weir_error *error);
    /* `encoding` may be called on another rank, for a stage that was prepared there and never
     * opened. That is not done if a stage has declared WEIR_OUT_IS_FILE. */
    bool encodes_anywhere;
    void *reserved[9];
} weir_sink;

typedef struct weir_operator {
    size_t size;
    const char *name;
    const char *help; /* a line without a full stop, and perhaps a paragraph after it */
    weir_params params;
    weir_ports ports;

    weir_source source;
    weir_pointwise pointwise;
    weir_map map;
    weir_reduce reduce;
    weir_sink sink;

    /* The rest is optional. */
    size_t state_size;
    /* Checks keys against each other and computes tables. Also runs under `weir check`. */
    weir_status (*prepare)(weir_stage *stage, weir_error *error);
    /* Starts a run: the place for anything with an effect outside the process. */
    weir_status (*open)(weir_stage *stage, weir_error *error);
    /* Frees the state, however far those two got. */
    void (*release)(weir_stage *stage);
    /* A reduce's or a sink's state at a checkpoint, and its return after every `open`. `save` gives
     * NULL when out of memory. A source gets back the text of a WEIR_POSITION. */
    weir_value *(*save)(weir_stage *stage);
    weir_status (*restore)(weir_stage *stage, const weir_value *state, weir_error *error);
    /* After `restore`, once the run is sure to start and no other has its journal. */
    weir_status (*begin)(weir_stage *stage, weir_error *error);

    /* For a source: the operator that its name means in a stage that is neither the first nor named
     * by a `from`. */
    const char *sink_name;

    /* For a reduce, or a map without forms: OpenCL C that it launches through weir_compute. */
    const char *kernels;
} weir_operator;

#endif
