/* Matrix products. */
#include "lower.h"

static const window point = {1, 1, 1, 1, 1, 0, 0, 1};

/* Each row is a picture of one pixel. */
static value by_constant(lowering *self, value a, value b)
{
    sides to = a.sides;
    int64_t depth = to.of[to.rank - 1];
    to.of[to.rank - 1] = b.sides.of[1];
    value rows = reshape(self, a, (sides){4, {size_of(self, &a) / depth, 1, 1, depth}});
    value filters = insert_axis(self, insert_axis(self, move_axis(b, 1, 0), 1), 1);
    return reshape(self, convolve(self, rows, filters, 1, point, point), to);
}

static value multiply(lowering *self, value a, value b)
{
    int64_t depth = a.sides.of[a.sides.rank - 1];
    REQUIRE(depth && depth == b.sides.of[b.sides.rank - 2], "%s cannot be multiplied by %s",
            describe_sides(self->space, &a.sides), describe_sides(self->space, &b.sides));
    if (b.data && b.sides.rank == 2 && !a.data)
        return by_constant(self, a, b);
    a = in_buffer(self, a);
    b = in_buffer(self, dense(self, b));
    value column = slice(a, a.sides.rank - 1, 0, 1, 1), row = slice(b, b.sides.rank - 2, 0, 1, 1);
    value made = new_value(self, common_sides(self, &column.sides, &row.sides), NULL);
    column = broadcast(self, column, &made.sides);
    row = broadcast(self, row, &made.sides);
    layer *layer = add_step(self, "multiply", &made, &column, &row, NULL);
    layer->length = (uint32_t)depth;
    layer->step_a = (int)a.strides[a.sides.rank - 1];
    layer->step_b = (int)b.strides[b.sides.rank - 2];
    simplify(layer, false);
    return made;
}

static LOWER(lower_matmul)
{
    value a = input_of(self, 0), b = input_of(self, 1);
    REQUIRE(a.sides.rank && b.sides.rank, "a scalar is no matrix");
    bool is_row = a.sides.rank == 1, is_column = b.sides.rank == 1;
    value made = multiply(self, is_row ? insert_axis(self, a, 0) : a,
                          is_column ? insert_axis(self, b, 1) : b);
    made = is_row ? remove_axis(made, made.sides.rank - 2) : made;
    return is_column ? remove_axis(made, made.sides.rank - 1) : made;
}

static value scaled(lowering *self, value from, const char *name)
{
    double factor = number_of(self, name, 1);
    return factor == 1 ? from : combine(self, MULTIPLY, from, scalar(self, factor));
}

static LOWER(lower_gemm)
{
    value a = input_of(self, 0), b = input_of(self, 1);
    REQUIRE(a.sides.rank == 2 && b.sides.rank == 2, "it takes two matrices");
    a = move_axis(a, integer_of(self, "transA", 0) != 0, 0);
    b = move_axis(b, integer_of(self, "transB", 0) != 0, 0);
    value made = scaled(self, multiply(self, a, b), "alpha");
    return optional_input(self, 2)
               ? combine(self, ADD, made, scaled(self, input_of(self, 2), "beta"))
               : made;
}

const operation matrix_operations[] = {{"Gemm", lower_gemm, 0}, {"MatMul", lower_matmul, 0}, {0}};
