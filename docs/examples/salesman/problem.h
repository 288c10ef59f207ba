/* The maps to find tours of. A way's length differs with its direction. */
#include "../common/trial.h"

enum {
    CITIES = 11,
    WAYS = CITIES * (CITIES - 1),
    MOST_MAPS = 60000
};

/* What is saved for each map. */
typedef struct answer {
    int32_t length, cities[CITIES];
} answer;

static inline int32_t way_length(int map, int from, int to)
{
    return 1 + noise(map, from * CITIES + to, 1000);
}
