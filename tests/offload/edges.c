/* An image function for --operator: RGB in, and the strength of edges out. */
#include <stdlib.h>

static int gray(const unsigned char *pixel)
{
    return (pixel[0] + 2 * pixel[1] + pixel[2]) / 4;
}

static void Outline(unsigned char *dst, const unsigned char *src, int height, int width, int gain)
{
    for (int y = 0; y < height - 1; y++)
        for (int x = 0; x < width - 1; x++) {
            const unsigned char *own = src + 3 * (y * width + x);
            int edge =
                gain * (abs(gray(own + 3) - gray(own)) + abs(gray(own + 3 * width) - gray(own)));
            dst[y * width + x] = edge > 255 ? 255 : edge;
        }
}

int main(void)
{
    unsigned char in[12] = {0}, out[4];
    Outline(out, in, 2, 2, 1);
    return out[0];
}
