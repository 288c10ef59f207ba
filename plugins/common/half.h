/* IEEE 754 numbers of 16 bits, as pictures, models and arrays store them. */
#ifndef PLUGINS_HALF_H
#define PLUGINS_HALF_H

#include <math.h>
#include <stdint.h>

static inline float half_to_float(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                 : exponent     ? ldexpf((float)(1024 + fraction), exponent - 25)
                                : ldexpf((float)fraction, -24);
    return bits >> 15 ? -size : size;
}

#endif
