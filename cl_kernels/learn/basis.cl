/* The terms of the model for each row, their products with each other, and the model's value. */

/* Taylor's series at half the angle, which is at most 3/8 pi. Gives the cosine and the sine. */
INLINE float2 turn(float angle)
{
    float x = 0.5f * angle, s = x * x;
    float sine = fma(s, -2.5052108e-8f, 2.7557319e-6f),
          cosine = fma(s, -2.7557319e-7f, 2.4801587e-5f);
    sine = fma(s, fma(s, fma(s, sine, -1.9841270e-4f), 8.3333333e-3f), -1.6666667e-1f);
    sine = fma(x * s, sine, x);
    cosine = fma(s, fma(s, fma(s, fma(s, cosine, -1.3888889e-3f), 4.1666667e-2f), -0.5f), 1.0f);
    return (float2)(fma(-2.0f * sine, sine, 1.0f), 2.0f * sine * cosine);
}

/* A work-item for each row. It gets 1, then cos x, sin x, cos 2x and so on for each feature, or for
 * all of them added up if `step` is zero, and from `first_target` on its targets. After a row's
 * angles comes its target, or with several the number of the one that is 1. */
kernel void expand(global const float *angles, global float *terms, uint rows, uint features,
                   uint degree, uint step, uint first_target, uint targets, uint width)
{
    size_t row = get_global_id(0);
    if (row >= rows)
        return;
    angles += row * (features + 1);
    terms += row * width;
    for (uint i = 0; i < width; i++)
        terms[i] = i == 0;
    for (uint i = 0; i < features; i++) {
        float2 first = turn(angles[i]), next = first;
        global float *pair = terms + 1 + i * step;
        for (uint j = 0; j < degree; j++, pair += 2) {
            pair[0] += next.x;
            pair[1] += next.y;
            next = (float2)(fma(next.x, first.x, -(next.y * first.y)),
                            fma(next.y, first.x, next.x * first.y));
        }
    }
    if (targets == 1)
        terms[first_target] = angles[features];
    else if (targets)
        terms[first_target + (uint)angles[features]] = 1.0f;
}

/* A work-group for a strip of columns (dimension 0) in a block of rows (dimension 1) of the sums of
 * products. Those wholly above the diagonal are left out. Summing by runs loses fewer bits. */
IN_GROUPS_OF(GROUP)
kernel void multiply(global const float *terms, global float *products, uint rows, uint width)
{
    const uint run = 64, top = get_group_id(1) * BLOCK;
    EACH_OF_STRIP (lane) {
        uint column = get_group_id(0) * STRIP + lane;
        if (column >= top + BLOCK)
            break;
        floats totals[BLOCK], sums[BLOCK];
        EACH_OF (BLOCK, b)
            totals[b] = 0.0f;
        for (uint row = 0; row < rows; row += run) {
            global const float *first = terms + (size_t)row * width;
            EACH_OF (BLOCK, b)
                sums[b] = 0.0f;
            add_products(sums, BLOCK, first + column, width, first + top, 1, width,
                         min(run, rows - row));
            EACH_OF (BLOCK, b)
                totals[b] += sums[b];
        }
        EACH_OF (BLOCK, b)
            AT(products + (top + b) * width + column) = totals[b];
    }
}

/* A work-item for each row (dimension 0) and output (dimension 1). */
kernel void weigh(global const float *terms, global const float *coefficients, global float *values,
                  uint rows, uint width)
{
    size_t row = get_global_id(0), output = get_global_id(1);
    if (row >= rows)
        return;
    float sum = 0.0f;
    for (uint i = 0; i < width; i++)
        sum = fma(terms[row * width + i], coefficients[output * width + i], sum);
    values[row * get_global_size(1) + output] = sum;
}
