/* The cost map that comes from a model's probability of sky. */

#define VERDICT (COST_UNIT / 4)    /* for each cell that is surely on the wrong side of the line */
#define EVEN_CLIMB (COST_UNIT / 4) /* for each row that the path rises or falls */

/* A work-item takes a column, from the top. A cell pays for those above it that look like land, and
 * earns for those that look like sky. */
kernel void weigh_scores(BATCH, global const layout *layouts, global const float *arena, port where,
                         scoring s, global int *costs, global int *climbs)
{
    global const layout *cells = layouts + get_group_id(1);
    global const frame *in = INPUT_FRAME(0, cells->item);
    global const float *scores = arena + port_offset(where, cells->item - where.first);
    int x = get_global_id(0);
    if (x >= cells->width)
        return;
    uint start = column_start(cells, x);
    for (int y = 0, sum = 0; y < cells->height; y++) {
        costs[start + y] = sum;
        climbs[start + y] = y * EVEN_CLIMB;
        float sky = probability_at(scores, s, (x + 0.5f) * cells->block_width / in->width,
                                   (y + 0.5f) * cells->block_height / in->height);
        sum += (int)(VERDICT * (1.0f - 2.0f * sky));
    }
}
