/* In a file of its own, as a helper of the layers. */
#include "layers.h"

float relu(float x)
{
    return x > 0 ? x : 0;
}
