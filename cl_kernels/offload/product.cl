/* A matrix product, or a convolution seen as one. A work-group has a tile of 64 by 64 results, and
 * fetches each factor once for all of them.
 *
 * The loop's own code is in OFFLOAD_LEFT and OFFLOAD_RIGHT, which give a factor, and in
 * OFFLOAD_FINISH, which takes a sum. */
#define OFFLOAD_TILE 64

#if ON_CPU

/* The group is one work-item, which keeps four rows of 16 sums in registers. */
kernel void OFFLOAD_PRODUCT(OFFLOAD_PARAMETERS)
{
    const uint across_ = (OFFLOAD_COLUMNS + OFFLOAD_TILE - 1) / OFFLOAD_TILE;
    const uint top_ = get_group_id(0) / across_ * OFFLOAD_TILE;
    const uint side_ = get_group_id(0) % across_ * OFFLOAD_TILE;
    const uint height_ = min((uint)OFFLOAD_ROWS - top_, (uint)OFFLOAD_TILE);
    const uint width_ = min((uint)OFFLOAD_COLUMNS - side_, (uint)OFFLOAD_TILE);
    OFFLOAD_REAL lefts_[OFFLOAD_TILE][OFFLOAD_TILE], rights_[OFFLOAD_TILE][OFFLOAD_TILE],
        sums_[OFFLOAD_TILE][OFFLOAD_TILE];
    for (uint y_ = 0; y_ < OFFLOAD_TILE; y_++)
        for (uint x_ = 0; x_ < OFFLOAD_TILE; x_++)
            lefts_[y_][x_] = rights_[y_][x_] = sums_[y_][x_] = 0;

    for (uint done_ = 0; done_ < OFFLOAD_TERMS; done_ += OFFLOAD_TILE) {
        const uint terms_ = min((uint)OFFLOAD_TERMS - done_, (uint)OFFLOAD_TILE);
        for (uint y_ = 0; y_ < height_; y_++)
            for (uint k_ = 0; k_ < terms_; k_++)
                lefts_[y_][k_] = OFFLOAD_LEFT(top_ + y_, done_ + k_);
        for (uint k_ = 0; k_ < terms_; k_++)
            for (uint x_ = 0; x_ < width_; x_++)
                rights_[k_][x_] = OFFLOAD_RIGHT(side_ + x_, done_ + k_);
        for (uint y_ = 0; y_ < height_; y_ += 4) {
            for (uint x_ = 0; x_ < width_; x_ += 16) {
                OFFLOAD_REALS block_[4];
#pragma unroll
                for (int i_ = 0; i_ < 4; i_++)
                    block_[i_] = vload16(0, &sums_[y_ + i_][x_]);
                for (uint k_ = 0; k_ < terms_; k_++) {
#pragma unroll
                    for (int i_ = 0; i_ < 4; i_++)
                        block_[i_] += lefts_[y_ + i_][k_] * vload16(0, &rights_[k_][x_]);
                }
#pragma unroll
                for (int i_ = 0; i_ < 4; i_++)
                    vstore16(block_[i_], 0, &sums_[y_ + i_][x_]);
            }
        }
    }
    for (uint y_ = 0; y_ < height_; y_++)
        for (uint x_ = 0; x_ < width_; x_++)
            OFFLOAD_FINISH(top_ + y_, side_ + x_, sums_[y_][x_]);
}

#else

/* The group is 16 by 16 work-items. Each has 4 by 4 sums, which lie 16 apart. */
kernel void OFFLOAD_PRODUCT(OFFLOAD_PARAMETERS)
{
    local OFFLOAD_REAL lefts_[16][OFFLOAD_TILE + 1], rights_[16][OFFLOAD_TILE];
    const uint across_ = (OFFLOAD_COLUMNS + OFFLOAD_TILE - 1) / OFFLOAD_TILE;
    const uint top_ = get_group_id(0) / across_ * OFFLOAD_TILE;
    const uint side_ = get_group_id(0) % across_ * OFFLOAD_TILE;
    const uint y_ = get_local_id(0) / 16, x_ = get_local_id(0) % 16;
    OFFLOAD_REAL sums_[16];
#pragma unroll
    for (int i_ = 0; i_ < 16; i_++)
        sums_[i_] = 0;

    for (uint done_ = 0; done_ < OFFLOAD_TERMS; done_ += 16) {
        for (uint i_ = 0; i_ < OFFLOAD_TILE; i_ += 16) {
            const uint row_ = top_ + y_ + i_, column_ = side_ + x_ + i_;
            lefts_[x_][y_ + i_] = row_ < OFFLOAD_ROWS && done_ + x_ < OFFLOAD_TERMS
                                      ? OFFLOAD_LEFT(row_, done_ + x_)
                                      : 0;
            rights_[y_][x_ + i_] = column_ < OFFLOAD_COLUMNS && done_ + y_ < OFFLOAD_TERMS
                                       ? OFFLOAD_RIGHT(column_, done_ + y_)
                                       : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k_ = 0; k_ < 16; k_++) {
#pragma unroll
            for (int i_ = 0; i_ < 16; i_++)
                sums_[i_] += lefts_[k_][y_ + i_ / 4 * 16] * rights_[k_][x_ + i_ % 4 * 16];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int i_ = 0; i_ < 16; i_++) {
        const uint row_ = top_ + y_ + i_ / 4 * 16, column_ = side_ + x_ + i_ % 4 * 16;
        if (row_ < OFFLOAD_ROWS && column_ < OFFLOAD_COLUMNS)
            OFFLOAD_FINISH(row_, column_, sums_[i_]);
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* PoCL 3.1 miscompiles a branch after the last one */
}

#endif

#undef OFFLOAD_PRODUCT
#undef OFFLOAD_PARAMETERS
#undef OFFLOAD_REAL
#undef OFFLOAD_REALS
#undef OFFLOAD_ROWS
#undef OFFLOAD_COLUMNS
#undef OFFLOAD_TERMS
#undef OFFLOAD_LEFT
#undef OFFLOAD_RIGHT
#undef OFFLOAD_FINISH
