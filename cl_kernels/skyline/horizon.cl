/* From a path through cells to a row for each column of pixels, and drawing that line. */

#define ROWS_A_GROUP 8
#define SIDE_A_RADIUS 500 /* the line thickens with the picture's shorter side */

/* Linear between the middles of the cells. */
INLINE int interpolate_row(global const layout *cells, global const int *path, int x)
{
    int span = 2 * cells->block_width, along = max(2 * x + 1 - cells->block_width, 0);
    int left = along / span, right = min(left + 1, cells->width - 1), part = along - left * span;
    long row = path[left] * (span - part) + path[right] * part;
    return (row * cells->block_height + span / 2) / span;
}

INLINE color add_multiple(color sum, color other, int times)
{
    color result = {sum.red + other.red * times, sum.green + other.green * times,
                    sum.blue + other.blue * times};
    return result;
}

/* The row within `reach` of the guess at which as many pixels above and below differ most. Of equal
 * ones, the nearest. */
INLINE int snap_to_edge(image in, int x, int guess, int reach)
{
    int first = max(guess - reach, 0), last = min(guess + reach, (int)in.frame->height - 1);
    color step = {0, 0, 0};
    for (int i = -reach; i < reach; i++)
        step = add_multiple(step, load_color(in, x, first + i), i < 0 ? 1 : -1);
    int best = first, largest = -1;
    for (int y = first; y <= last; y++) {
        int size = step_size(step);
        if (size > largest || (size == largest && abs(y - guess) < abs(best - guess))) {
            best = y;
            largest = size;
        }
        for (int i = -1; i <= 1; i++)
            step = add_multiple(step, load_color(in, x, y + i * reach), i ? -1 : 2);
    }
    return best;
}

/* A work-item takes a column of pixels. */
kernel void place_rows(BATCH, global const layout *layouts, global const int *paths,
                       global int *rows)
{
    global const layout *cells = layouts + get_group_id(1);
    image in = INPUT(0, cells->item);
    int x = get_global_id(0);
    if (x >= (int)in.frame->width)
        return;
    int row = interpolate_row(cells, paths + cells->first_column, x);
    bool reduced = cells->block_width > 1 || cells->block_height > 1;
    rows[cells->first_column + x] = reduced ? snap_to_edge(in, x, row, cells->block_height) : row;
}

/* A work-group takes some rows, and its work-items take turns along each. A column's stroke reaches
 * the row of the one before it, so that a cliff leaves no gap. */
kernel void draw_horizon(BATCH, global const layout *layouts, global const int *rows)
{
    global const layout *cells = layouts + get_group_id(1);
    image in = INPUT(0, cells->item), out = OUTPUT(cells->item);
    global const int *line = rows + cells->first_column;
    int width = in.frame->width, height = in.frame->height, top = get_group_id(0) * ROWS_A_GROUP;
    int radius = min(width, height) / SIDE_A_RADIUS;
    for (int y = top; y < min(top + ROWS_A_GROUP, height); y++) {
        for (int x = get_local_id(0); x < width; x += get_local_size(0)) {
            pixel p = load(in, x, y);
            int here = line[x], before = line[max(x - 1, 0)];
            if (KEY_DRAW && y >= min(here, before) - radius && y <= max(here, before) + radius) {
                p.r = p.a = p.max;
                p.g = p.b = 0.0f;
            }
            store(out, x, y, p);
        }
    }
}
