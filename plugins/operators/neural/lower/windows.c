/* Convolutions and pools over one or two axes. */
#include "lower.h"

enum {
    LONGEST =
        1 << 14 /* of a stride, a dilation, a window or padding, so that places fit in 32 bits */
};

/* With its channels last, and with one row if it had a single axis besides. */
static value as_picture(const lowering *self, value from)
{
    REQUIRE(from.sides.rank == 3 || from.sides.rank == 4,
            "only one or two spatial axes are supported");
    return move_axis(from.sides.rank == 3 ? insert_axis(self, from, 2) : from, 1, 3);
}

static value as_given(const lowering *self, value picture)
{
    value made = move_axis(picture, 3, 1);
    return input_of(self, 0).sides.rank == 3 ? remove_axis(made, 2) : made;
}

/* An attribute's number for the rows (0) or the columns (1); `half` is 1 for the ends of `pads`. */
static int number_for(const lowering *self, const char *name, int axis, int half, int least)
{
    int count = input_of(self, 0).sides.rank - 2, index = axis + count - 2;
    list given = list_of(self, name, NO_INPUT);
    if (index < 0 || given.count <= 0)
        return least;
    double number = half * count + index < given.count ? given.of[half * count + index] : -1;
    REQUIRE(number >= least && number <= LONGEST, "%s is out of range, or too short", name);
    return (int)number;
}

static window window_of(const lowering *self, int axis, int64_t inputs, int64_t taps)
{
    REQUIRE(taps <= LONGEST, "the window is too long");
    return (window){
        .inputs = (int)inputs,
        .taps = (int)taps,
        .stride = number_for(self, "strides", axis, 0, 1),
        .dilation = number_for(self, "dilations", axis, 0, 1),
        .before = number_for(self, "pads", axis, 0, 0),
        .after = number_for(self, "pads", axis, 1, 0),
        .spread = 1,
    };
}

static int reach(const window *window)
{
    return (window->taps - 1) * window->dilation + 1;
}

static bool pads_itself(const lowering *self)
{
    return strncmp(text_of(self, "auto_pad", ""), "SAME", 4) == 0;
}

static void share_padding(window *window, int total, bool more_after)
{
    window->before = more_after ? total / 2 : total - total / 2;
    window->after = total - window->before;
}

static bool pads_more_after(const lowering *self)
{
    return strcmp(text_of(self, "auto_pad", ""), "SAME_UPPER") == 0;
}

static window sliding(const lowering *self, int axis, int64_t inputs, int64_t taps)
{
    window made = window_of(self, axis, inputs, taps);
    if (pads_itself(self))
        share_padding(
            &made,
            MAX((howmany(made.inputs, made.stride) - 1) * made.stride + reach(&made) - made.inputs,
                0),
            pads_more_after(self));
    int room = made.inputs + made.before + made.after - reach(&made);
    REQUIRE(room >= 0, "the window is larger than its input");
    made.outputs = room / made.stride + 1;
    /* Rounding up adds no window that would begin beyond the input. */
    if (integer_of(self, "ceil_mode", 0) && room % made.stride &&
        made.outputs * made.stride < made.inputs + made.before)
        made.outputs++;
    return made;
}

/* As a plain convolution, with the taps reversed, over inputs that are spread out. */
static window spreading(const lowering *self, int axis, int64_t inputs, int64_t taps)
{
    window made = window_of(self, axis, inputs, taps);
    REQUIRE(inputs * made.stride <= MOST_VALUES, "a side is too long");
    int whole = (made.inputs - 1) * made.stride + reach(&made) +
                number_for(self, "output_padding", axis, 0, 0);
    int wanted = number_for(self, "output_shape", axis, 0, 0);
    wanted = !wanted && pads_itself(self) ? made.inputs * made.stride : wanted;
    if (wanted)
        share_padding(&made, MAX(whole - wanted, 0), pads_more_after(self));
    made.outputs = wanted ? wanted : whole - made.before - made.after;
    made.before = reach(&made) - 1 - made.before;
    made.spread = made.stride;
    made.stride = 1;
    return made;
}

static value add_bias(lowering *self, value picture)
{
    return as_given(
        self, optional_input(self, 2)
                  ? combine(self, ADD, picture,
                            reshape(self, input_of(self, 2), (sides){1, {picture.sides.of[3]}}))
                  : picture);
}

static LOWER(lower_convolution)
{
    value from = as_picture(self, input_of(self, 0)), filters = as_picture(self, input_of(self, 1));
    return add_bias(self, convolve(self, from, filters, integer_of(self, "group", 1),
                                   sliding(self, 0, from.sides.of[1], filters.sides.of[1]),
                                   sliding(self, 1, from.sides.of[2], filters.sides.of[2])));
}

static LOWER(lower_transposed_convolution)
{
    value from = as_picture(self, input_of(self, 0)), given = as_picture(self, input_of(self, 1));
    int64_t groups = integer_of(self, "group", 1), rows = given.sides.of[1],
            columns = given.sides.of[2];
    REQUIRE(groups > 0 && groups <= given.sides.of[0], "group is out of range");
    int64_t depth = given.sides.of[0] / groups, width = given.sides.of[3];
    value filters = reshape(self, given, (sides){5, {groups, depth, rows, columns, width}});
    filters = slice(slice(filters, 2, rows - 1, rows, -1), 3, columns - 1, columns, -1);
    filters = reshape(self, permute(filters, (const int[]){0, 4, 2, 3, 1}),
                      (sides){4, {groups * width, rows, columns, depth}});
    return add_bias(self, convolve(self, from, filters, groups,
                                   spreading(self, 0, from.sides.of[1], rows),
                                   spreading(self, 1, from.sides.of[2], columns)));
}

static LOWER(lower_pool)
{
    value from = as_picture(self, input_of(self, 0));
    bool counts_padding = operation->code == AVERAGE && integer_of(self, "count_include_pad", 0);
    return as_given(
        self, slide(self, from, counts_padding ? AVERAGE_WITH_PADDING : operation->code,
                    sliding(self, 0, from.sides.of[1], number_for(self, "kernel_shape", 0, 0, 1)),
                    sliding(self, 1, from.sides.of[2], number_for(self, "kernel_shape", 1, 0, 1))));
}

const operation window_operations[] = {
    {"AveragePool", lower_pool, AVERAGE},
    {"Conv", lower_convolution, 0},
    {"ConvTranspose", lower_transposed_convolution, 0},
    {"MaxPool", lower_pool, GREATEST},
    {0},
};
