/* From one ICC profile to another, by the tables of transform.h.
 *
 * A launch is for the items from `first` on, and is split as tiles.cl says. */

#define STEPS 4080
#define OCTAVES 40
#define OCTAVE_BITS 9
#define GRID_SIZE 33

#define WHITE white(LOADED_SAMPLE)

typedef struct {
    float matrix[3][4];
    float bytes[3][256];
    float decoding[3][STEPS + 1];
    float encoding[3][(OCTAVES << OCTAVE_BITS) + 2];
} shaper;

INLINE real to_light(global const shaper *s, int channel, real value)
{
    if (LOADED_SAMPLE == U8)
        return table_gather(s->bytes[channel], TO_INDEX(value));
    return table_curve(s->decoding[channel], STEPS + 1, 1,
                       value * weir_divide((float)STEPS, WHITE));
}

/* The leading bits of a float number the entry, and the others lead to the next. For 8 bits the
 * nearest entry is close enough. */
INLINE real from_light(global const shaper *s, int channel, const table_color *light)
{
    global const float *row = s->matrix[channel], *curve = s->encoding[channel];
    int darkest = (127 - OCTAVES) << 23, rest = 23 - OCTAVE_BITS;
    real mixed = WEIGH(light, row[0], row[1], row[2]) + row[3];
    table_index bits = AS_INDEX(table_clamp(mixed, as_float(darkest), 1.0f)) - darkest;
    if (RESULT_SAMPLE == U8)
        return table_gather(curve, (bits + (1 << (rest - 1))) >> rest);
    real share = FROM_INDEX(bits & ((1 << rest) - 1)) * as_float((127 - rest) << 23);
    return table_mix(table_gather(curve, bits >> rest), table_gather(curve + 1, bits >> rest),
                     share);
}

INLINE void set_color(pixel *p, table_color color)
{
    p->r = color.r * WHITE;
    p->g = color.g * WHITE;
    p->b = color.b * WHITE;
}

INLINE void through_shaper(global const shaper *s, pixel *p)
{
    table_color light = {to_light(s, 0, p->r), to_light(s, 1, p->g), to_light(s, 2, p->b)};
    table_color color = {from_light(s, 0, &light), from_light(s, 1, &light),
                         from_light(s, 2, &light)};
    set_color(p, color);
}

INLINE void through_grid(global const float4 *grid, pixel *p)
{
    float scale = weir_divide(GRID_SIZE - 1.0f, WHITE);
    table_color at = {p->r * scale, p->g * scale, p->b * scale};
    set_color(p, grid_tetrahedral(grid, GRID_SIZE, at));
}

/* transform_kind in transform.h. */
#define SHAPER 1
#define GRID 2

kernel void transform(BATCH, uint first, uint kind, global const float4 *table)
{
    image in = INPUT(0, first + get_group_id(1)), out = OUTPUT(first + get_group_id(1));
    for (walk at = begin_walk(in.frame); at.y < at.bottom; advance(&at)) {
        pixel run[RUN];
        load_run(in, at, run);
        if (kind == SHAPER)
            EACH_OF_RUN (i, at)
                through_shaper((global const shaper *)table, run + i);
        if (kind == GRID)
            EACH_OF_RUN (i, at)
                through_grid(table, run + i);
        store_run(out, at, run);
    }
}
