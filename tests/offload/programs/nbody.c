/* Gravity between every two bodies. */
#include "sample.h"

typedef struct {
    float x, y, z;
} vector;

typedef struct {
    vector place, speed;
    float mass;
} body;

static vector minus(vector a, vector b)
{
    vector difference = {a.x - b.x, a.y - b.y, a.z - b.z};
    return difference;
}

static void advance(body *bodies, int n, float dt)
{
    for (int i = 0; i < n; i++) { /* moved */
        body *own = &bodies[i];
        float ax = 0, ay = 0, az = 0;
        for (int j = 0; j < n; j++) {
            if (j == i)
                continue;
            vector d = minus(bodies[j].place, own->place);
            float inverse = 1.0f / sqrtf(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
            float pull = bodies[j].mass * inverse * inverse * inverse / n;
            ax += pull * d.x;
            ay += pull * d.y;
            az += pull * d.z;
        }
        own->speed.x += dt * ax;
        own->speed.y += dt * ay;
        own->speed.z += dt * az;
    }
    for (int i = 0; i < n; i++) { /* moved */
        bodies[i].place.x += dt * bodies[i].speed.x;
        bodies[i].place.y += dt * bodies[i].speed.y;
        bodies[i].place.z += dt * bodies[i].speed.z;
    }
}

int main(int argc, char **argv)
{
    int n = ARGUMENT(1, 100), steps = ARGUMENT(2, 4);
    body *bodies = malloc(n * sizeof *bodies);
    FILL((float *)bodies, 7 * n, 1);
    for (int t = 0; t < steps; t++)
        advance(bodies, n, 0.01f);
    DIGEST("bodies", (float *)bodies, 7 * n);
}
