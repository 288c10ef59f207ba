/* The correlation of every two columns. */
#include "sample.h"

#ifndef N
#define N 48
#endif
#define M (N - 5)

static double data[N][M], mean[M], deviation[M], result[M][M];

static void correlate(void)
{
    int i, j, k;
    for (j = 0; j < M; j++) { /* moved */
        mean[j] = deviation[j] = 0;
        for (i = 0; i < N; i++)
            mean[j] += data[i][j];
        mean[j] /= N;
        for (i = 0; i < N; i++)
            deviation[j] += (data[i][j] - mean[j]) * (data[i][j] - mean[j]);
        deviation[j] = sqrt(deviation[j] / N);
        deviation[j] = deviation[j] <= 0.1 ? 1.0 : deviation[j];
    }
    for (i = 0; i < N; i++) /* moved */
        for (j = 0; j < M; j++)
            data[i][j] = (data[i][j] - mean[j]) / (sqrt(N) * deviation[j]);
    for (i = 0; i < M; i++) { /* moved */
        result[i][i] = 1;
        for (j = i + 1; j < M; j++) {
            result[i][j] = 0;
            for (k = 0; k < N; k++)
                result[i][j] += data[k][i] * data[k][j];
            result[j][i] = result[i][j];
        }
    }
}

int main(void)
{
    FILL((double *)data, N * M, 1);
    correlate();
    DIGEST("r", (double *)result, M * M);
}
