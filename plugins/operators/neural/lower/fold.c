/* Arithmetic on constants, such as shapes and weights, which needs no launch. */
#include "lower.h"

static double calculate(uint32_t mode, double a, double b)
{
    switch (mode) {
    case ADD:
        return a + b;
    case SUBTRACT:
        return a - b;
    case MULTIPLY:
        return a * b;
    case DIVIDE:
        return a / b;
    case POWER:
        return pow(a, b);
    case LEAST:
        return fmin(a, b);
    case GREATEST:
        return fmax(a, b);
    case SLOPE:
        return a < 0 ? a * b : a;
    case REMAINDER:
        return fmod(a, b);
    case NOT_LESS:
        return a >= b;
    case NOT_GREATER:
        return a <= b;
    default:
        return mode == EQUAL ? a == b : mode == LESS ? a < b : a > b;
    }
}

value fold_combination(const lowering *self, uint32_t mode, value a, value b)
{
    value made = new_constant(self, a.sides, a.whole);
    for (int64_t i = 0, count = size_of(self, &made); i < count; i++)
        set_element(&made, i, calculate(mode, element(&a, i), element(&b, i)));
    return made;
}

bool fold_activation(const lowering *self, value *constant, uint32_t activation, double alpha,
                     double beta)
{
    static double (*const functions[CEILING + 1])(double) = {
        [TANH] = tanh, [ERF] = erf,       [EXP] = exp,     [LOG] = log,
        [ROOT] = sqrt, [ABSOLUTE] = fabs, [FLOOR] = floor, [CEILING] = ceil};
    if (!functions[activation] && activation != CLIP && activation != NEGATE &&
        activation != RECIPROCAL)
        return false;
    value made = new_constant(self, constant->sides, constant->whole);
    for (int64_t i = 0, count = size_of(self, &made); i < count; i++) {
        double x = element(constant, i);
        set_element(&made, i,
                    activation == CLIP         ? fmin(fmax(x, alpha), beta)
                    : activation == NEGATE     ? -x
                    : activation == RECIPROCAL ? 1 / x
                                               : functions[activation](x));
    }
    *constant = made;
    return true;
}

value fold_reduction(const lowering *self, value from, int axis, uint32_t mode)
{
    int64_t length = from.sides.of[axis];
    spend(self, size_of(self, &from));
    value lines = move_axis(from, axis, from.sides.rank - 1);
    from.sides.of[axis] = 1;
    value made = new_constant(self, from.sides, from.whole);
    for (int64_t i = 0, count = size_of(self, &made); i < count; i++) {
        double result = element(&lines, i * length);
        for (int64_t k = 1; k < length; k++)
            result =
                calculate(mode == AVERAGE ? ADD : mode, result, element(&lines, i * length + k));
        set_element(&made, i, mode == AVERAGE ? result / (double)length : result);
    }
    return made;
}
