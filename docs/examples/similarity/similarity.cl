/* Similarity propagation. The pairs of one element are a row of a square, and
 * dimension 1 is the item. Steps go to and fro between the result and a spare square. */
#define GROUP (CPU ? 1 : 256)
#define SQUARE(is_spare) \
    ((is_spare) ? spare + get_group_id(1) * spare_size : m.new_Element_similarity)

/* A work-group takes a row. A pair starts as similar as its labels are. */
kernel IN_GROUPS_OF(GROUP)
void begin(BATCH, global float *spare, ulong spare_size, int to_spare)
{
    model m = MODEL(get_group_id(1));
    Element first = get_group_id(0), count = m.count_of_Element;
    if (first >= count)
        return;
    global float *row = SQUARE(to_spare) + (size_t)first * count;
    float label = Element_label(m, first);
    for (Element second = get_local_id(0); second < count; second += GROUP)
        row[second] = 1 - fabs(label - Element_label(m, second));
}

/* A work-group takes LANES rows. What flows into a pair is a sum over the sources of both its
 * elements; that over the first's is the same all along the row, and so is made once, in `sums`. */
kernel IN_GROUPS_OF(GROUP)
void flow(BATCH, global float *spare, ulong spare_size, int to_spare, local real *sums)
{
    model m = MODEL(get_group_id(1));
    Element top = get_group_id(0) * LANES, count = m.count_of_Element, own = get_local_id(0);
    if (top >= count)
        return;
    global const float *before = SQUARE(!to_spare);
    global float *after = SQUARE(to_spare);
    local float *line = (local float *)(LANES > 1 ? sums + count : sums);
    for (int lane = 0; lane < LANES; lane++) {
        for (Element e = own; e < count; e += GROUP)
            line[e] = 0;
        EACH_MEMBER (at, m, Element_sources, min(top + lane, count - 1)) {
            global const float *row = before + (size_t)m.Element_sources[at] * count;
            float weight = Element_weight(m, m.Element_sources[at]);
            for (Element e = own; e < count; e += GROUP)
                line[e] = fma(weight, row[e], line[e]);
        }
        for (Element e = own; e < count; e += GROUP)
            ((local float *)&sums[e])[lane] = line[e] * Element_weight(m, e);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (Element second = own; second < count; second += GROUP) {
        real inflow = 0;
        EACH_MEMBER (at, m, Element_sources, second)
            inflow += sums[m.Element_sources[at]];
#pragma unroll
        for (int lane = 0; lane < LANES; lane++) {
            size_t pair = (size_t)min(top + lane, count - 1) * count + second;
            after[pair] = fma(KEY_SHARE, ((float *)&inflow)[lane] - before[pair], before[pair]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* PoCL 3.1 miscompiles a branch after the last barrier */
}
