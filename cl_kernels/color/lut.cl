/* A .cube file's curves, and then its grid. Either may have the size 0. */

/* cube_axes in cube.h. */
typedef struct {
    float size, scale[3], offset[3], unused;
} cube_axes;

INLINE table_color cube_position(global const cube_axes *axes, table_color color, float unit)
{
    return (table_color){fma(color.r, (real)(axes->scale[0] * unit), (real)axes->offset[0]),
                         fma(color.g, (real)(axes->scale[1] * unit), (real)axes->offset[1]),
                         fma(color.b, (real)(axes->scale[2] * unit), (real)axes->offset[2])};
}

void apply(pixel *p, int interpolation, float amount, global const float *table)
{
    global const cube_axes *curves = (global const cube_axes *)table, *cube = curves + 1;
    global const float *entries = (global const float *)(cube + 1);
    table_color before = {p->r, p->g, p->b}, color = before;
    float unit = weir_divide(1.0f, p->max);
    if (curves->size > 0.0f) {
        table_color at = cube_position(curves, color, unit);
        color.r = table_curve(entries, curves->size, 4, at.r);
        color.g = table_curve(entries + 1, curves->size, 4, at.g);
        color.b = table_curve(entries + 2, curves->size, 4, at.b);
        unit = 1.0f;
    }
    if (cube->size > 0.0f) {
        global const float4 *grid = (global const float4 *)entries + (int)curves->size;
        table_color at = cube_position(cube, color, unit);
        if (interpolation == 0)
            color = grid_tetrahedral(grid, cube->size, at);
        else
            color = grid_trilinear(grid, cube->size, at);
    }
    color = (table_color){color.r * p->max, color.g * p->max, color.b * p->max};
    if (amount != 1.0f)
        color = table_mix_colors(before, color, amount);
    p->r = color.r;
    p->g = color.g;
    p->b = color.b;
}
