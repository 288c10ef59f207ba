/* What the operators that run models share. */
#ifndef NEURAL_H
#define NEURAL_H

#include <weir/operator.h>

#include "../common/axis.h"
#include "lower/network.h"

#include "ports.cl"

#define STRUCT_ARG(object) ((weir_arg){WEIR_ARG_VALUE, sizeof(object), &(object), 0})

static inline weir_shape tensor_shape(const sides *sides)
{
    weir_shape shape = {WEIR_TENSOR, WEIR_F32, .rank = (uint32_t)sides->rank};
    for (int i = 0; i < sides->rank; i++)
        shape.dimensions[i] = (uint64_t)sides->of[i];
    return shape;
}

/* Of an item from the port's start. */
static inline size_t place_of(const port *port, size_t item)
{
    return item / port->packing * port->size + item % port->packing * port->length;
}

/* load.c */

/* The start of each such operator's state. */
typedef struct model {
    workspace space;
    graph graph;
    const char *folder; /* NULL until it is loaded */
} model;

/* Sets the rest of a stage's state up from its model. It may refuse, in the model's workspace. */
typedef void (*model_user)(weir_stage *stage, model *model);

/* The first leaves alone a model that would have to be pulled, and the second then pulls it. */
weir_status model_prepare(weir_stage *stage, model_user use, weir_error *error);
weir_status model_open(weir_stage *stage, model_user use, weir_error *error);
void model_release(weir_stage *stage);

/* settings.c */

/* From a picture to a tensor. */
typedef struct preparation {
    recipe recipe;
    double crop;    /* the share of the picture that is kept; 0 to stretch all of it */
    bool stretches; /* even before such a crop */
    filter filter;
    bool channels_last; /* in the tensor's own shape */
} preparation;

/* clang-format off */
#define MODEL_PARAM(...) \
    {"model", WEIR_PATH, "An ONNX file, a model's folder, or OWNER/NAME on the Hugging Face hub", __VA_ARGS__}
#define NETWORK_PARAMS \
    {"output", WEIR_TEXT, "The name of the tensor to take, if not the first output", .fallback = NULL}, \
    {"precision", WEIR_CHOICE, "Of what convolutions multiply; sums are always fp32", .choices = "fp32,fp16"}
#define SCORES_PARAM \
    {"scores", WEIR_CHOICE, "What the model gives; auto looks for a final softmax or sigmoid", .choices = "auto,logits,probabilities"}
#define PREPARATION_PARAMS \
    {"size", WEIR_NUMBERS, "Of the tensor: one side, or width and height", .min = 1, .max = 8192}, \
    {"crop", WEIR_FLOAT, "The share of the picture's middle to keep; 0 stretches all of it", .min = 0, .max = 1}, \
    {"filter", WEIR_CHOICE, "For resizing", .choices = FILTERS, .fallback = "bilinear"}, \
    {"mean", WEIR_NUMBERS, "To subtract, where white is 1: one, or one for each channel", .fallback = NULL}, \
    {"std", WEIR_NUMBERS, "To divide by after that", .min = 1e-9, .max = 1e9}, \
    {"order", WEIR_CHOICE, "Of the channels", .choices = "rgb,bgr,gray"}, \
    {"layout", WEIR_CHOICE, "Channels first or last", .choices = "nchw,nhwc"}
/* clang-format on */

/* From the keys, then what the model and its folder say, and then `crop`, a size of 224 and no
 * normalising. `model` may be one that is not loaded. */
preparation read_preparation(const weir_stage *stage, model *model, double crop);
/* The tensor's shape for a batch of that many. */
sides prepared_sides(const preparation *preparation, int64_t batch);
network lower_by_keys(const weir_stage *stage, model *model, sides input, bool channels_last);
/* Lowers the model for such pictures, which it stores with their channels last. */
network lower_for_pictures(weir_stage *stage, model *model, preparation *preparation);

bool scores_are_logits(const weir_stage *stage, const model *model);
void set_strides(canvas *canvas, bool channels_last);

/* labels.c. From the file that is `given`, or else from the folder; NULL if that has none. */
const char *const *read_labels(const char *given, model *model, size_t classes);

/* scores.c */

/* The state of a stage whose model scores each class all over the picture. */
typedef struct scorer {
    model model;
    preparation preparation;
    network network;
    scoring scoring;
} scorer;

/* Leaves `scoring.wanted` to the caller. */
void set_up_scorer(weir_stage *stage, scorer *self);

/* feed.c */

/* The rows of a batch's pictures, narrowed to the tensor's width. */
typedef struct feed {
    weir_arg args[4];
    size_t pixels;
} feed;

void feed_needs(const preparation *preparation, const weir_shape *input, uint32_t *width,
                uint32_t *height);
weir_status feed_begin(weir_work *work, const preparation *preparation, feed *feed);
/* Fills `places` of the port; or the outputs, if `arena` is NULL. */
weir_status feed_into(weir_work *work, const feed *feed, weir_memory *arena, port where,
                      size_t places);

/* execute.c */

/* Some consecutive items of a batch on their way through a network. */
typedef struct pass {
    weir_work *work;
    const network *network;
    weir_memory *arena;
    size_t count, instances;
    port input, output;
    const struct route *route;
} pass;

typedef weir_status (*pass_function)(const pass *pass);

typedef struct route {
    pass_function fill, drain;
    const feed *feed; /* for pictures */
    void *user;
} route;

/* Takes the items from `first` to `end` through the network, as many at a time as suits the device.
 * `packing` of them make one instance. */
weir_status execute(weir_work *work, const network *network, size_t first, size_t end,
                    size_t packing, const route *route);
weir_status execute_pictures(weir_work *work, const network *network,
                             const preparation *preparation, pass_function drain, void *user);
/* A work-item for each of `count`, for each of `items`. */
weir_grid grid_for(size_t count, size_t items);

#endif
