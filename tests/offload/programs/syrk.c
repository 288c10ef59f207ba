/* The lower triangle of C + A A', in global arrays with global counters. */
#include "sample.h"

#ifndef N
#define N 53
#endif

double A[N][N], C[N][N];
int i, j, k;

int main(void)
{
    FILL((double *)A, N * N, 1);
    FILL((double *)C, N * N, 2);
    for (i = 0; i < N; i++) /* moved */
        for (j = 0; j <= i; j++)
            for (k = 0; k < N; k++)
                C[i][j] += 0.5 * A[i][k] * A[j][k];
    DIGEST("C", (double *)C, N * N);
}
