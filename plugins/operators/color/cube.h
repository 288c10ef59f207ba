/* Reading colour tables in the .cube format of Adobe and DaVinci Resolve. */
#ifndef COLOR_CUBE_H
#define COLOR_CUBE_H

#include <weir/types.h>

enum {
    CUBE_LONGEST_CURVE = 65536,
    CUBE_LARGEST_GRID = 144,
    CUBE_LARGEST_FILE = 128 << 20,
};

/* Channel c of a colour lies at the position `value * scale[c] + offset[c]` among the entries. */
typedef struct cube_axes {
    float size; /* 0 if the file has no such table */
    float scale[3], offset[3], unused;
} cube_axes;

/* Nothing but floats, as lut.cl reads them. */
typedef struct cube {
    cube_axes curves, grid;
    float entries[][4]; /* the curves', and then the grid's, with red changing fastest */
} cube;

/* Takes any bytes. The caller frees the result, which is `*floats` long. On failure NULL, with a
 * message that begins with `name` and the line. */
cube *cube_parse(const char *name, const char *text, size_t length, size_t *floats,
                 weir_error *error);

#endif
