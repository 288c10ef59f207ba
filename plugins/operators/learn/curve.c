/* The best fitness over the generations, and its drawing as SVG. */
#include <math.h>

#include "genetic.h"

/* Pixels. Coordinates are printed as whole tenths, so no locale can put a comma in them. */
enum {
    WIDTH = 640,
    HEIGHT = 400,
    LEFT = 80,
    RIGHT = 610,
    TOP = 50,
    BOTTOM = 340,
    TENTHS = 10,
};

void curve_add(curve *curve, uint64_t generation, double fitness)
{
    curve->latest = fitness;
    curve->step += !curve->step;
    if (generation != curve->count * curve->step)
        return;
    if (curve->count == MOST_POINTS) {
        curve->count /= 2;
        curve->step *= 2;
        for (size_t i = 0; i < curve->count; i++)
            curve->fitness[i] = curve->fitness[2 * i];
    }
    curve->fitness[curve->count++] = fitness;
}

typedef struct axis {
    long long first, last; /* marks, in steps */
    double step;
    int decimals;
    int from, to;
} axis;

/* Marks at multiples of 1, 2 or 5 times a power of ten. */
static axis axis_for(double low, double high, double least_step, int from, int to)
{
    double rough = fmax((high - low) / 6, least_step), exponent = floor(log10(rough) + 1e-9);
    double power = pow(10, exponent), times = rough / power - 1e-9;
    double step = power * (times <= 1 ? 1 : times <= 2 ? 2 : times <= 5 ? 5 : 10);
    axis made = {llround(floor(low / step)),
                 llround(ceil(high / step)),
                 step,
                 (int)fmax(-exponent - (times > 5), 0),
                 from,
                 to};
    made.last += made.last == made.first;
    return made;
}

static long place_on(const axis *axis, double value)
{
    double share = (value / axis->step - (double)axis->first) / (double)(axis->last - axis->first);
    return lround(TENTHS * (axis->from + share * (axis->to - axis->from)));
}

static void print_decimal(FILE *file, double value, int decimals)
{
    long long unit = llround(pow(10, decimals)), units = llround(fabs(value) * (double)unit);
    fprintf(file, "%s%lld", value < 0 && units ? "-" : "", units / unit);
    if (decimals)
        fprintf(file, ".%0*lld", decimals, units % unit);
}

static void open_text(FILE *file, long x, long y, const char *anchor)
{
    fprintf(file, "<text x=\"%ld\" y=\"%ld\" text-anchor=\"%s\">", x, y, anchor);
}

static void draw_marks(FILE *file, const axis *axis, bool is_upright)
{
    for (long long mark = axis->first; mark <= axis->last; mark++) {
        double value = (double)mark * axis->step;
        long at = place_on(axis, value);
        if (is_upright) {
            fprintf(file, "<path d=\"M%d %ldH%d\" stroke=\"#ddd\"/>", LEFT * TENTHS, at,
                    RIGHT * TENTHS);
            open_text(file, (LEFT - 8L) * TENTHS, at + 4L * TENTHS, "end");
        } else {
            open_text(file, at, (BOTTOM + 20L) * TENTHS, "middle");
        }
        print_decimal(file, value, axis->decimals);
        fputs("</text>\n", file);
    }
}

void curve_draw(const curve *curve, uint64_t generations, FILE *file)
{
    double low = curve->latest, high = low;
    for (size_t i = 0; i < curve->count; i++) {
        low = fmin(low, curve->fitness[i]);
        high = fmax(high, curve->fitness[i]);
    }
    axis across = axis_for(0, (double)generations, 1, LEFT, RIGHT);
    axis up = axis_for(low, high, 1e-6 * fmax(fabs(low), 1), BOTTOM, TOP);
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d "
            "%d\" "
            "font-family=\"sans-serif\" font-size=\"130\" stroke-width=\"10\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            WIDTH, HEIGHT, WIDTH * TENTHS, HEIGHT * TENTHS);
    open_text(file, (long)LEFT * TENTHS, (TOP - 20L) * TENTHS, "start");
    fputs("Best fitness (1 - mean squared error): ", file);
    print_decimal(file, curve->latest, 4);
    fputs("</text>\n", file);
    open_text(file, (LEFT + RIGHT) * (TENTHS / 2L), (BOTTOM + 45L) * TENTHS, "middle");
    fputs("Generation</text>\n", file);
    draw_marks(file, &across, false);
    draw_marks(file, &up, true);
    fputs("<polyline fill=\"none\" stroke=\"#1f5fbf\" stroke-width=\"20\" points=\"", file);
    for (size_t i = 0; i < curve->count; i++)
        fprintf(file, "%ld,%ld ", place_on(&across, (double)(i * curve->step)),
                place_on(&up, curve->fitness[i]));
    fprintf(file, "%ld,%ld\"/>\n</svg>\n", place_on(&across, (double)generations),
            place_on(&up, curve->latest));
}
