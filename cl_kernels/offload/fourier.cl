/* One pass of Stockham's fast Fourier transform, on each row. A work-item has one butterfly, and
 * the pass joins transforms of length `done` into those of twice that. */
#ifdef cl_khr_fp64
kernel void offload_butterflies(global const double2 *from, global double2 *to, long rows,
                                long size, long done, double angle)
{
    const long own = OFFLOAD_COLUMN, start = OFFLOAD_ROW * size;
    if (own >= size / 2 || OFFLOAD_ROW >= rows)
        return;
    const long place = own & (done - 1);
    const double turn = (angle < 0 ? -1.0 : 1.0) * place / done;
    const double cosine = cospi(turn), sine = sinpi(turn);
    const double2 even = from[start + own], odd = from[start + own + size / 2];
    const double2 turned = (double2)(odd.x * cosine - odd.y * sine, odd.x * sine + odd.y * cosine);
    to[start + 2 * own - place] = even + turned;
    to[start + 2 * own - place + done] = even - turned;
}
#endif
