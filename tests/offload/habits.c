/* More ways in which people write loops. All of its arithmetic is exact. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define N 24
#define MIN(a, b) ((a) < (b) ? (a) : (b))

typedef struct {
    int rows, columns;
    double **at;
} matrix;

struct picture {
    uint32_t width, height;
    struct {
        uint8_t r, g, b;
    } pixels[N * N];
};

static double A[N][N], B[N][N], C[N][N], x[N], y[N], sums[N];

static void show(const char *name, const double *values, int count)
{
    double total = 0;
    while (count--)
        total += values[count] * (count % 11 + 1);
    printf("%s %.1f\n", name, total);
}

static void algebra(int n)
{
    int i, j, k, place;
    for (i = 0; i < n; i++) { /* moved */
        x[i] = i % 5;
        for (j = 0; j < n; j++) {
            A[i][j] = (i * j + 1) % 7;
            B[i][j] = (double)((i + 2 * j) % 5) - 2;
        }
    }
    for (int ii = 0; ii < n; ii += 10) /* moved */
        for (int jj = 0; jj < n; jj += 10)
            for (int kk = 0; kk < n; kk += 10)
                for (i = ii; i < MIN(ii + 10, n); i++)
                    for (j = jj; j < jj + 10 && j < n; j++)
                        for (k = kk; k < MIN(kk + 10, n); k++)
                            C[i][j] += A[i][k] * B[k][j];
    for (i = 0; i != n; i++) /* moved: matrix product */
        for (k = 0; k < n; k++) {
            register double factor = A[i][k];
            for (j = 0; j < n; j++) {
                place = i * N + j;
                ((double *)C)[place] -= factor * B[j][k];
            }
        }
    for (i = 0; i < n; i++) {   /* stays: depend */
        for (j = 0; j < n; j++) /* moved */
            y[j] = y[j] + A[i][j] * x[i];
        sums[i] = y[i];
    }
    for (i = 0; i < n; i++) /* moved */
        for (j = 0; j < i; j++) {
            double kept = C[i][j];
            C[i][j] = C[j][i];
            C[j][i] = kept;
        }
    for (i = 1; i < n - 1; i++) { /* moved */
        B[i][0] = B[i][N - 1] = 1;
        for (j = N - 2; j >= 1; j--)
            B[i][j] = fmod(B[i][j + 1] + A[j][i], 9);
    }
    for (int color = 0; color < 2; color++)
        for (i = 1; i < n - 1; i++)
            for (j = 1 + (i + color) % 2; j < n - 1; j += 2) /* moved */
                A[i][j] = fmod(A[i - 1][j] + A[i + 1][j] + A[i][j - 1] + A[i][j + 1], 8);
}

/* NVRTC 13.0 stores to the wrong element if it may unroll the inner loop. */
static void columns(unsigned *a, const unsigned *b, int i, int n, int s)
{
    for (int j = i + 1; j < 9; j += 2) /* moved */
        for (int k = 0; k <= n; k++)
            a[i * s + j] += a[k * s + j] ^ (a[i * s + j] - b[i * s + j - 1]);
}

static matrix new_matrix(void)
{
    matrix made = {N, N, malloc(N * sizeof *made.at)};
    for (int i = 0; i < N; i++)
        made.at[i] = calloc(N, sizeof **made.at);
    return made;
}

static void by_value(matrix to, const matrix *from)
{
    for (int i = 0; i < to.rows; ++i) { /* moved */
        double *row = to.at[i];
        for (int j = 0; j < to.columns; ++j)
            *(row + j) = from->at[j][i] + i - j;
    }
}

static void cube(double ***maps, size_t side)
{
    for (size_t c = 0; c < 2; c++) /* moved */
        for (size_t v = 1; v + 1 < side; v++)
            for (size_t u = 1; u < side - 1; u++)
                for (int d = -1; d <= 1; d++)
                    maps[c][v][u] += ((double *)A)[(v + d) * side + u - d];
}

static int shade(struct picture *p, float gain)
{
    const int kernel[3] = {1, 2, 1};
    int brightest = 0;
    for (uint32_t i = 0; i < p->width * p->height; i++) { /* moved: reduction */
        float level = 0;
        for (int t = 0; t < 3; t++)
            level += kernel[t] * (i % 50 + t);
        level /= 3;
        switch (i % 3) {
        case 0:
            p->pixels[i].r = (uint8_t)fminf(level * gain, 255.0f);
            break;
        default:
            p->pixels[i].g = lroundf(level);
        }
        brightest = (int)level > brightest ? (int)level : brightest;
    }
    return brightest + p->pixels[33].r + p->pixels[34].g;
}

int main(void)
{
    static struct picture picture = {N, N};
    matrix p = new_matrix(), q = new_matrix();
    algebra(N);
    show("A", *A, N * N), show("B", *B, N * N), show("C", *C, N * N), show("sums", sums, N);
    by_value(p, &q);
    by_value(q, &p);
    cube((double **[]){p.at, q.at}, N);
    show("p", p.at[5], N), show("q", q.at[7], N);
    printf("%d\n", shade(&picture, 2));
    static unsigned a[80] = {1, 2, 3, 4, 5, 6, 7, 8}, b[80] = {[11] = 5};
    columns(a, b, 1, 6, 10);
    printf("%u %u %u\n", a[12], a[13], a[14]);
}
