/* The cost map that comes from the picture itself: first from its edges, then from its regions.
 *
 * A step is a difference across a cell, weighted 1 2 1 sideways and summed over three channels. */

#define LEVEL 12 /* the step of one 8-bit level */

#define FRAME_ROWS 4                    /* at the top, where an edge is a border and no ridge */
#define NOISE (3 * LEVEL)               /* a step that is half convincing under a flat sky */
#define CALM_ROWS 8                     /* of sky that an edge is compared with */
#define EDGE_ROWS 3                     /* by which an edge spreads, so that it ignores itself */
#define SKY_EDGE (COST_UNIT * 3 / 20)   /* the strength of edge that a sky has for free */
#define HEIGHT_COST (COST_UNIT * 2 / 5) /* of the top row over the bottom one */
#define LEAST_CLIMB (COST_UNIT / 8)     /* for each row that the path rises or falls */
#define OPEN_CLIMB (COST_UNIT * 3 / 5)  /* and this much more where it follows no edge */
#define CLIFF (8 * LEVEL)               /* the step that halves that */
#define REGION_COST (4 * COST_UNIT)     /* of a whole column on the wrong side of the line */

/* A kind of cell: 8 grades of brightness, 16 of blueness, 4 of greenness and 4 of texture. */
#define KINDS 2048
#define VOTE 256        /* of a kind that only land has; the negative, if only sky has it */
#define WHOLE (1 << 20) /* of a kind's share of a region */
#define RARE 100        /* a share too small to judge by */

/* A far ridge looks like sky and is a small share of the land, which therefore counts for more. */
#define LAND_WEIGHT 2

INLINE color weigh_three(uint before, uint middle, uint after)
{
    color a = unpack_color(before), b = unpack_color(middle), c = unpack_color(after);
    color sum = {a.red + 2 * b.red + c.red, a.green + 2 * b.green + c.green,
                 a.blue + 2 * b.blue + c.blue};
    return sum;
}

INLINE color subtract(color a, color b)
{
    color difference = {a.red - b.red, a.green - b.green, a.blue - b.blue};
    return difference;
}

typedef struct {
    global const uint *left, *middle, *right;
    int last; /* row */
} neighbours;

/* From `reach` rows below to as many above. */
INLINE color vertical_step(neighbours at, int y, int reach)
{
    int above = max(y - reach, 0), below = min(y + reach, at.last);
    return subtract(weigh_three(at.left[above], at.middle[above], at.right[above]),
                    weigh_three(at.left[below], at.middle[below], at.right[below]));
}

INLINE color horizontal_step(neighbours at, int y)
{
    int above = max(y - 1, 0), below = min(y + 1, at.last);
    return subtract(weigh_three(at.left[above], at.left[y], at.left[below]),
                    weigh_three(at.right[above], at.right[y], at.right[below]));
}

/* What is left of a step over two rows beyond the slope of the six around it. A ramp leaves
 * nothing, and the soft rim of a cloud little. */
INLINE int sharp_part(int narrow, int wide)
{
    return max((int)abs(narrow) - (int)abs(wide - narrow) / 3, 0);
}

/* A work-item takes a column. `sharp_steps` is positive where blue falls downward, as it mostly
 * does from sky to land. `climbs` is as path.cl wants it. */
kernel void measure_steps(BATCH, global const layout *layouts, global const uint *colors,
                          global short *steps, global short *sharp_steps, global int *climbs)
{
    global const layout *cells = layouts + get_group_id(1);
    int x = get_global_id(0), climb = 0;
    if (x >= cells->width)
        return;
    uint start = column_start(cells, x);
    neighbours at = {colors + column_start(cells, x - 1), colors + start,
                     colors + column_start(cells, x + 1), cells->height - 1};
    for (int y = 0; y <= at.last; y++) {
        color narrow = vertical_step(at, y, 1), wide = vertical_step(at, y, 4);
        int sharp = sharp_part(narrow.red, wide.red) + sharp_part(narrow.green, wide.green) +
                    sharp_part(narrow.blue, wide.blue);
        steps[start + y] = step_size(narrow);
        sharp_steps[start + y] = y < FRAME_ROWS ? 0 : narrow.blue > 0 ? sharp : -sharp;
        climbs[start + y] = climb;
        climb += LEAST_CLIMB + OPEN_CLIMB * CLIFF / (CLIFF + step_size(horizontal_step(at, y)));
    }
}

/* The sum of five steps side by side. */
INLINE int texture_at(global const layout *cells, global const short *steps, int x, int y)
{
    int sum = 0;
#pragma unroll
    for (int i = -2; i <= 2; i++)
        sum += steps[column_start(cells, x + i) + max(y, 0)];
    return sum;
}

INLINE int kind_of(color c, int texture)
{
    int brightness = (c.red + c.green + c.blue) / 96;
    int blueness = clamp((c.blue - c.red + 96) / 12, 0, 15);
    int greenness = clamp((2 * c.green - c.red - c.blue + 32) / 16, 0, 3);
    int roughness = (texture > 6 * LEVEL) + (texture > 15 * LEVEL) + (texture > 36 * LEVEL);
    return ((brightness * 16 + blueness) * 4 + greenness) * 4 + roughness;
}

/* A work-item takes a column, from the top. A cell earns for a sharp step under calm rows, and pays
 * for such steps above it. Strength saturates, so a pale ridge beats a bold one further down. */
kernel void weigh_edges(BATCH, global const layout *layouts, global const uint *colors,
                        global const short *steps, global const short *sharp_steps,
                        global ushort *kinds, global int *costs)
{
    global const layout *cells = layouts + get_group_id(1);
    int x = get_global_id(0), height = cells->height;
    if (x >= cells->width)
        return;
    uint start = column_start(cells, x);
    for (int y = 0; y < min(EDGE_ROWS, height); y++)
        costs[start + y] = 0;
    int unrest = CALM_ROWS * texture_at(cells, steps, x, 0), strongest = 0, crossed = 0;
    for (int y = 0; y < height; y++) {
        unrest += texture_at(cells, steps, x, y - EDGE_ROWS) -
                  texture_at(cells, steps, x, y - EDGE_ROWS - CALM_ROWS);
        int step = sharp_steps[start + y], size = abs(step);
        int strength = COST_UNIT * size / (size + NOISE + unrest / CALM_ROWS);
        /* Where blue rises it may be snow, but is more often the top of a cloud. */
        int reward = step > 0 ? strength : strength * 3 / 4;
        int obstacle = step > 0 ? strength : strength / 4;
        strongest = max(strongest, obstacle);
        crossed += max(obstacle - SKY_EDGE, 0);
        costs[start + y] -= reward + HEIGHT_COST * y / height;
        if (y + EDGE_ROWS < height)
            costs[start + y + EDGE_ROWS] = strongest / 2 + crossed / 10;
        kinds[start + y] = kind_of(unpack_color(colors[start + y]), texture_at(cells, steps, x, y));
    }
}

/* A run of one kind takes a single atomic addition. */
INLINE void count_kinds(global const ushort *kinds, int count, local int *counts)
{
    int run = 0;
    for (int y = 0; y < count; y++) {
        run++;
        if (y + 1 == count || kinds[y + 1] != kinds[y]) {
            atomic_add(counts + kinds[y], run);
            run = 0;
        }
    }
}

INLINE int share_of(int count, int total)
{
    return (long)count * WHOLE / max(total, 1);
}

/* A work-group takes an item, and its work-items take turns at the columns. It learns the kinds of
 * cell on each side of a first path. A cell then pays for those above it that look like land, and
 * earns for those that look like sky. */
kernel void weigh_regions(BATCH, global const layout *layouts, global const ushort *kinds,
                          global const int *paths, global int *costs)
{
    local int sky[KINDS], land[KINDS], sky_cells;
    local short votes[KINDS];
    global const layout *cells = layouts + get_group_id(1);
    int own = get_local_id(0), stride = get_local_size(0), height = cells->height;
    for (int kind = own; kind < KINDS; kind += stride)
        sky[kind] = land[kind] = 0;
    if (own == 0)
        sky_cells = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int x = own; x < cells->width; x += stride) {
        int row = paths[cells->first_column + x];
        count_kinds(kinds + column_start(cells, x), row, sky);
        count_kinds(kinds + column_start(cells, x) + row, height - row, land);
        atomic_add(&sky_cells, row);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int kind = own; kind < KINDS; kind += stride) {
        int above = share_of(sky[kind], sky_cells);
        int below = LAND_WEIGHT * share_of(land[kind], cells->width * height - sky_cells);
        votes[kind] = VOTE * (below - above) / (below + above + RARE);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int x = own; x < cells->width; x += stride) {
        uint start = column_start(cells, x);
        for (int y = 0, sum = 0; y < height; y++) {
            costs[start + y] += sum * (REGION_COST / VOTE) / height;
            sum += votes[kinds[start + y]];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* PoCL 3.1 miscompiles divergence after the last barrier */
}
