/* Inputs for the programs, and a digest of their results in which every element counts. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define ARGUMENT(place, usual) (argc > (place) ? atoi(argv[place]) : (usual))

/* From 0 to 1. */
#define NEXT(state) ((double)(((state) = (state)*1664525u + 1013904223u) >> 8) / (1 << 24))

#define FILL(array, count, seed) \
    do { \
        unsigned state = (seed); \
        for (long at = 0; at < (long)(count); at++) \
            (array)[at] = NEXT(state); \
    } while (0)

#define DIGEST(name, array, count) \
    do { \
        double digest = 0; \
        for (long at = 0; at < (long)(count); at++) { \
            digest += fabs((double)(array)[at]) * (1 + at % 7); \
            if (at % ((count) / 97 + 1) == 0) \
                printf("%s[%ld] = %.6f\n", name, at, (double)(array)[at]); \
        } \
        printf("%s: %.9e\n", name, digest); \
    } while (0)
