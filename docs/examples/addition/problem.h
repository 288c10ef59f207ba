/* The vectors to add. */
#include "../common/trial.h"

enum {
    USUAL_LENGTH = 1000000,
    LONGEST = 500000000
};

static inline float addend(int vector, int place)
{
    return (float)noise(vector, place, 2000000) / 1000 - 1000;
}
