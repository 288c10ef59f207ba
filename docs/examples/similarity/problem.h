/* The graph: a ring, so that every element leads somewhere, and one to five more links into each.
 */
#include "../common/trial.h"

enum {
    USUAL_ELEMENTS = 3000,
    MOST_ELEMENTS = 12000, /* a row of pairs fits in a GPU's local memory */
    MOST_SOURCES = 6
};

#define SHARE 0.25f

static inline float label_of(int element)
{
    return (float)noise(element, 0, 1024) / 1024;
}

static inline int source_count(int element)
{
    return 2 + noise(element, 1, MOST_SOURCES - 1);
}

static inline int source_of(int element, int which, int elements)
{
    return which ? noise(element, 1 + which, elements) : (element + 1) % elements;
}
