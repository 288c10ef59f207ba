/* C = alpha A B + beta C, with sizes and types in macros and counters declared at the top. */
#include "sample.h"

#ifndef N
#define N 70
#endif
#define NI N
#define NJ (N + 3)
#define NK (N + 6)
#define DATA_TYPE double
#define MATRIX(name, rows, columns) DATA_TYPE name[rows][columns]
#define TIMES(a, b) ((a) * (b))

static void gemm(int ni, int nj, int nk, DATA_TYPE alpha, DATA_TYPE beta, MATRIX(C, NI, NJ),
                 MATRIX(A, NI, NK), MATRIX(B, NK, NJ))
{
    int i, j, k;
#pragma scop
    for (i = 0; i < ni; i++) { /* moved: matrix product */
        for (j = 0; j < nj; j++)
            C[i][j] *= beta;
        for (k = 0; k < nk; k++)
            for (j = 0; j < nj; j++)
                C[i][j] += TIMES(alpha, A[i][k]) * B[k][j];
    }
#pragma endscop
}

int main(void)
{
    DATA_TYPE(*C)[NI][NJ] = malloc(sizeof *C);
    DATA_TYPE(*A)[NI][NK] = malloc(sizeof *A);
    DATA_TYPE(*B)[NK][NJ] = malloc(sizeof *B);
    FILL((DATA_TYPE *)A, NI * NK, 1);
    FILL((DATA_TYPE *)B, NK * NJ, 2);
    FILL((DATA_TYPE *)C, NI * NJ, 3);
    gemm(NI, NJ, NK, 1.5, 1.2, *C, *A, *B);
    DIGEST("C", (DATA_TYPE *)C, NI * NJ);
}
