/* Sums over a list of references. A work-item takes a club, and dimension 1 is the item. */
kernel void tally(BATCH)
{
    model m = MODEL(get_group_id(1));
    Club club = get_global_id(0);
    if (club >= m.count_of_Club)
        return;
    long total = 0;
    EACH_MEMBER (at, m, Club_members, club)
        total += Node_number(m, m.Club_members[at]);
    set_Club_total(m, club, total);
}
