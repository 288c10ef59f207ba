/* An image filter: the median of 3 by 3 pixels, and then a blur with a tone curve. */
#include "sample.h"

static unsigned char curve[256];

static int clamp(int v, int low, int high)
{
    return v < low ? low : v > high ? high : v;
}

static void median(const unsigned char *in, unsigned char *out, int w, int h)
{
    for (int y = 0; y < h; y++) /* moved */
        for (int x = 0; x < w; x++)
            for (int c = 0; c < 3; c++) {
                unsigned char sorted[9];
                for (int n = 0; n < 9; n++) {
                    int row = clamp(y + n / 3 - 1, 0, h - 1),
                        column = clamp(x + n % 3 - 1, 0, w - 1);
                    unsigned char next = in[(row * w + column) * 3 + c];
                    int place = n;
                    while (place > 0 && sorted[place - 1] > next) {
                        sorted[place] = sorted[place - 1];
                        place--;
                    }
                    sorted[place] = next;
                }
                out[(y * w + x) * 3 + c] = sorted[4];
            }
}

static void blur(const unsigned char *in, unsigned char *out, int w, int h, int radius)
{
    for (int y = 0; y < h; y++) /* moved */
        for (int x = 0; x < w; x++)
            for (int c = 0; c < 3; c++) {
                int sum = 0, total = 0;
                for (int dy = -radius; dy <= radius; dy++)
                    for (int dx = -radius; dx <= radius; dx++) {
                        if (y + dy < 0 || y + dy >= h || x + dx < 0 || x + dx >= w)
                            continue;
                        int weight = (radius + 1 - abs(dy)) * (radius + 1 - abs(dx));
                        sum += weight * in[((y + dy) * w + x + dx) * 3 + c];
                        total += weight;
                    }
                out[(y * w + x) * 3 + c] = curve[sum / total];
            }
}

int main(int argc, char **argv)
{
    int w = ARGUMENT(1, 45), h = w * 3 / 4, radius = ARGUMENT(2, 2);
    unsigned char *a = malloc(w * h * 3), *b = malloc(w * h * 3);
    unsigned seed = 1;
    for (int i = 0; i < w * h * 3; i++)
        a[i] = 256 * NEXT(seed);
    for (int i = 0; i < 256; i++)
        curve[i] = i * i / 255;
    median(a, b, w, h);
    blur(b, a, w, h, radius);
    DIGEST("picture", a, w * h * 3);
}
