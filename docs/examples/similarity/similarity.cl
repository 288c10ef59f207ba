/* Similarity propagation. A work-group takes the pairs of one element, which are a row of a square;
 * dimension 1 is the item. Steps go to and fro between the result and a spare square. */
#define GROUP (CPU ? 1 : 256)
#define SQUARE(is_spare) \
    ((is_spare) ? spare + get_group_id(1) * spare_size : m.new_Element_similarity)

/* A pair starts as similar as its labels are. */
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

/* What flows into a pair is a sum over the sources of both its elements. That over the first's is
 * the same all along the row, and so is made once, in `sums`. */
kernel IN_GROUPS_OF(GROUP)
void flow(BATCH, global float *spare, ulong spare_size, int to_spare, local float *sums)
{
    model m = MODEL(get_group_id(1));
    Element first = get_group_id(0), count = m.count_of_Element, own = get_local_id(0);
    if (first >= count)
        return;
    global const float *before = SQUARE(!to_spare);
    global float *after = SQUARE(to_spare);
    for (Element e = own; e < count; e += GROUP)
        sums[e] = 0;
    EACH_MEMBER (at, m, Element_sources, first) {
        Element source = m.Element_sources[at];
        global const float *row = before + (size_t)source * count;
        float weight = Element_weight(m, source);
        for (Element e = own; e < count; e += GROUP)
            sums[e] = fma(weight, row[e], sums[e]);
    }
    for (Element e = own; e < count; e += GROUP)
        sums[e] *= Element_weight(m, e);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (Element second = own; second < count; second += GROUP) {
        float inflow = 0;
        EACH_MEMBER (at, m, Element_sources, second)
            inflow += sums[m.Element_sources[at]];
        size_t pair = (size_t)first * count + second;
        after[pair] = fma(KEY_SHARE, inflow - before[pair], before[pair]);
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* PoCL 3.1 miscompiles a branch after the last barrier */
}
