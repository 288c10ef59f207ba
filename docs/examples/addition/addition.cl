/* Vector addition. */
#define GROUP (CPU ? 1 : 256)

/* A work-group takes 4,096 entries of one item. */
kernel IN_GROUPS_OF(GROUP)
void add(BATCH)
{
    model m = MODEL(get_group_id(1));
    Entry first = get_group_id(0) * 4096, end = min(first + 4096, m.count_of_Entry);
    for (Entry e = first + get_local_id(0); e < end; e += GROUP)
        set_Entry_sum(m, e, Entry_left(m, e) + Entry_right(m, e));
}
