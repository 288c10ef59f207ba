/* From one ICC profile to another, by the tables of transform.h.
 *
 * A launch is for the items from `first` on, and is split as tiles.cl says. */

#define STEPS 4080
#define OCTAVES 40
#define OCTAVE_BITS 9
#define GRID_SIZE 33

typedef struct {
    float matrix[3][4];
    float bytes[3][256];
    float decoding[3][STEPS + 1];
    float encoding[3][(OCTAVES << OCTAVE_BITS) + 2];
} shaper;

INLINE real to_light(global const shaper *s, int channel, real value, float max)
{
    if (LOADED_SAMPLE == U8)
        return gather(s->bytes[channel], TO_WHOLE(value));
    return on_curve(s->decoding[channel], STEPS + 1, 1, value * weir_divide((float)STEPS, max));
}

/* The leading bits of a float number the entry, and the others lead to the next. For 8 bits the
 * nearest entry is close enough. */
INLINE real from_light(global const shaper *s, int channel, const pixel *light)
{
    global const float *row = s->matrix[channel], *curve = s->encoding[channel];
    int darkest = (127 - OCTAVES) << 23, rest = 23 - OCTAVE_BITS;
    real value = held(WEIGH(light, row[0], row[1], row[2]) + row[3], as_float(darkest), 1.0f);
    whole bits = BITS_OF(value) - darkest;
    if (RESULT_SAMPLE == U8)
        return gather(curve, (bits + (1 << (rest - 1))) >> rest);
    real share = TO_REAL(bits & ((1 << rest) - 1)) * as_float((127 - rest) << 23);
    return between(gather(curve, bits >> rest), gather(curve + 1, bits >> rest), share);
}

INLINE triple through_shaper(global const shaper *s, pixel p)
{
    p.r = to_light(s, 0, p.r, p.max);
    p.g = to_light(s, 1, p.g, p.max);
    p.b = to_light(s, 2, p.b, p.max);
    return (triple){from_light(s, 0, &p), from_light(s, 1, &p), from_light(s, 2, &p)};
}

INLINE triple through_grid(global const float4 *grid, pixel p)
{
    float scale = weir_divide(GRID_SIZE - 1.0f, p.max);
    return tetrahedral(grid, GRID_SIZE, (triple){p.r * scale, p.g * scale, p.b * scale});
}

/* transform_kind in transform.h. */
#define COPY 0
#define SHAPER 1

kernel void transform(BATCH, uint first, uint kind, global const float4 *table)
{
    image in = INPUT(0, first + get_group_id(1)), out = OUTPUT(first + get_group_id(1));
    for (walk at = begin_walk(in.frame); at.y < at.bottom; advance(&at)) {
        pixel p = load(in, at.x, at.y);
        if (kind != COPY) {
            triple color;
            if (kind == SHAPER)
                color = through_shaper((global const shaper *)table, p);
            else
                color = through_grid(table, p);
            p.r = color.r * p.max;
            p.g = color.g * p.max;
            p.b = color.b * p.max;
        }
        store(out, at.x, at.y, p);
    }
}
