/* Names, scopes and spellings that a kernel cannot take over as they are. All of it is exact. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define N 12

typedef struct {
    int x, y, z;
} vector;

static int q[N], cube[N][N][N];
static float A[N][N], C[N][N];
static vector places[N];

static void set(int **p, int i)
{
    (*p)[i] += i;
}

static void names(int n, int M_PI_F, int event_t, int INT_MAX)
{
    for (int i = 0; i < N; i++) { /* moved */
        int t = i + n;
        float *row = A[t - n];
        for (int i = 0; i < N; i++) {
            int t = i + 1;
            row[i] = t % 5;
        }
    }
    for (int i = 0; i < N; i++) { /* moved */
        int t = i;
        for (int j = 0; j < N; j++) {
            int u = t, t = j, n;
            for (int k = 0; k < N; k++)
                n = k, cube[i][j][k] = u * t + n;
        }
    }
    for (int i = 0; i < n; i++) /* moved: matrix product */
        for (int j = 0; j < N; j++) {
            int n = i + j;
            for (int k = 0; k < N; k++)
                C[i][j] += A[i][k] * A[k][j];
            C[i][j] += n;
        }
    int *own = q;
    for (int i = 0; i < N; i++) { /* moved */
        set(&own, i);
    }
    for (int i = 0; i < N; i++) /* moved */
        q[i] += fmin(i + M_PI_F + event_t + INT_MAX, HUGE_VAL);
}

static void spellings(const int *in, int *out, int n)
{
    for (int i = 0; i < n; i++) { /* moved */
        int count = 0, j = 0;
        for (; j < i; j++)
            count += j;
        for (int k = 0;; k++)
            if (++count % 7 == 0 && k)
                break;
        for (j = 0; j < 3;)
            count += j++;
        for (;;)
            if (count++ % 2)
                break;
        out[i] = count;
    }
    for (int i = 0; i < n; i++) /* moved */
        places[i] = (vector){.z = i * 1.5, .x = out[i]};
    for (int i = 0; i < n; i++) /* moved */
        for (int d = -2; d <= 2; d++) {
            int mirrored = abs(i + d), clamped = fmin(fmax(i + d, 0), n - 1);
            if (mirrored >= n)
                mirrored = 2 * n - 2 - mirrored;
            out[i] += d * in[mirrored] + in[clamped];
        }
}

static int temporaries(int *out)
{
    vector d, sum, kept, half = {1, 2, 3}, seen;
    int *spy = &seen.x;
    for (int i = 0; i < N; i++) { /* moved */
        sum.x = sum.y = 0;
        for (int j = 0; j < N; j++) {
            d = places[j];
            d.x -= places[i].x;
            sum.x += d.x, sum.y += d.z;
        }
        out[i] += sum.x * sum.y;
    }
    for (int i = 0; i < N; i++) /* stays: read afterwards */
        kept.y = i, out[i] += kept.y;
    for (int i = 0; i < N; i++) /* stays: depend */
        half.x = half.y, half.y = i, out[i] += half.x;
    for (int i = 0; i < N; i++) /* stays: depend */
        seen.x = i, out[i] += *spy;
    kept.x = 0;
    return kept.y;
}

/* The device's driver calls the C library's function of this name. */
int stat(void)
{
    abort();
}

static int bump(int i)
{
    return ++q[i];
}

int main(void)
{
    int out[N], most = 0;
    names(N, 1, 2, 3);
    spellings(q, out, N);
    printf("%d\n", temporaries(out));
    for (int i = 0; i < N; i++) /* stays: variable most */
        if (bump(i) > most)
            most = bump(i);
    for (int i = 0; i < N; i++)
        printf("%d %d %d %d %g\n", q[i], out[i], places[i].y, cube[i][3][5], C[i][7]);
}
