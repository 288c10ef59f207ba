/* Follows tally. A work-item takes a club, and dimension 1 is the item. */
kernel void rate(BATCH)
{
    model m = MODEL(get_group_id(1));
    Club club = get_global_id(0);
    if (club < m.count_of_Club)
        set_Club_rating(m, club, (int)Club_total(m, club) / 2);
}
