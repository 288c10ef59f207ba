/* What the host and the kernels of learning agree on. This file is C as well. */
enum {
    STRIP = 64, /* neighbouring numbers that one work-group has */
    BLOCK = 8,  /* rows of a product, or on a CPU chromosomes, that it has them for */
    WHOLE = 16, /* every length and every population is padded to a multiple of this */
};

enum {
    TOURNAMENT,
    RANK,
    ROULETTE
};
