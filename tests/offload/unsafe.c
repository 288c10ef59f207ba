/* Loops that must stay on the host, each with a word of the reason. It is never run. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

extern double elsewhere(double x);
double a[1000], b[1000], grid[100][100], last;
int places[1000], calls;
volatile int port;

static double counted(double x)
{
    calls++;
    return x;
}

static double remembers(double x)
{
    static double before;
    return before += x;
}

static int factorial(int n)
{
    return n ? n * factorial(n - 1) : 1;
}

static void spread(double *to, int i)
{
    to[i + 1] = to[i];
}

void dependences(int n, double *p, double **rows, int *counts)
{
    for (int i = 1; i < n; i++) /* stays: depend */
        a[i] = a[i - 1] + b[i];
    for (int i = 0; i < n; i++) /* stays: depend */
        p[i] = p[i + 1];
    for (int i = n; i > 0; i--) /* stays: depend */
        p[i - 1] += p[i];
    for (int i = 0; i < n; i++) /* stays: depend */
        p[2 * i] = p[i];
    for (int i = 0; i < n; i++) /* stays: depend */
        p[i] = p[n - 1 - i];
    for (int i = 0; i < n; i++) /* stays: depend */
        p[i / 2] = b[i];
    for (int i = 0; i < n; i++) /* stays: depend */
        p[i % 8] += b[i];
    for (int i = 0; i < n; i++) /* stays: depend */
        a[places[i]] = b[i];
    for (int i = 0; i < n; i++) /* stays: depend */
        counts[(unsigned char)b[i]]++;
    for (int i = 0; i < n; i++) /* stays: depend */
        *p += b[i];
    for (int i = 0; i < n; i++) /* stays: depend */
        counts[i] -= counts[0];
    for (int i = 0; i < n; i++) /* stays: depend */
        spread(p, i);
    for (int i = 1; i < n; i++) /* stays: depend */
        rows[i][0] = rows[i - 1][0];
    for (int i = 1; i < 99; i++)     /* stays: depend */
        for (int j = 1; j < 99; j++) /* stays: depend */
            grid[i][j] = (grid[i - 1][j] + grid[i][j - 1] + grid[i + 1][j]) / 3;
    for (int i = 1; i < n; i++)     /* stays: depend */
        for (int j = 1; j < n; j++) /* stays: depend */
            p[i * n + j] = p[(i - 1) * n + j - 1] + p[i * n + j - 1];
}

double scalars(int n)
{
    double running = 0, kept = 0, mixed = 1, seen = 0, *alias = &seen;
    int next = 0, where = 0, whole = 0;
    for (int i = 0; i < n; i++) /* stays: running */
        a[i] = running += b[i];
    for (int i = 0; i < n; i++) { /* stays: kept */
        if (b[i] > 0)
            kept = b[i];
        a[i] = kept;
    }
    for (int i = 0; i < n; i++) /* stays: mixed */
        mixed = mixed * 0.5 + b[i];
    for (int i = 0; i < n; i++) /* stays: next */
        if (b[i] > 0)
            a[next++] = b[i];
    for (int i = 0; i < n; i++) /* stays: where */
        if (b[i] > b[where])
            where = i;
    for (int i = 0; i < n; i++) /* stays: whole */
        whole += b[i];
    for (int i = 0; i < n; i++) /* stays: afterwards */
        a[i] = last = b[i];
    for (int i = 0; i < n; i++) /* stays: address */
        a[i] = seen = b[i];
    for (int i = 0; i < n; i++) /* stays: calls */
        a[i] = counted(b[i]);
    for (int i = 0; i < n; i++) /* stays: static */
        a[i] = remembers(b[i]);
    return last + mixed + where + whole + *alias;
}

int exits(int n)
{
    for (int i = 0; i < n; i++) { /* stays: exit early */
        if (b[i] < 0)
            break;
        a[i] = b[i];
    }
    for (int i = 0; i < n; i++) /* stays: exit early */
        if (b[i] < 0)
            return i;
    for (int i = 0; i < n; i++) /* stays: exit early */
        if (b[i] < 0)
            goto out;
    for (int i = 0; i < n; i++) /* stays: exit early */
        if (b[i] < 0)
            exit(1);
    for (int i = 0; i < n && b[i] > 0; i++) /* stays: exit early */
        a[i] = 0;
    for (int i = 0; i < n; i++) /* stays: counted */
        a[i] = b[i++];
    for (int i = 0; i < n; i++) /* stays: counted */
        a[i] = n--;
    for (int i = 1; i < n; i *= 2) /* stays: counted */
        a[i] = 0;
    while (n--) /* stays: counted */
        a[n] = 0;
out:
    return -1;
}

void strangers(int n, double (*function)(double), double *p, long double *wide, const int *index)
{
    for (int i = 0; i < n; i++) /* stays: I/O */
        printf("%f\n", a[i]);
    for (int i = 0; i < n; i++) /* stays: I/O */
        a[i] = getchar();
    for (int i = 0; i < n; i++) /* stays: rand, an unknown */
        a[i] = rand();
    for (int i = 0; i < n; i++) /* stays: elsewhere, an unknown */
        a[i] = elsewhere(b[i]);
    for (int i = 0; i < n; i++) /* stays: unknown function */
        a[i] = function(b[i]);
    for (int i = 0; i < n; i++) /* stays: recursive */
        a[i] = factorial(i);
    for (int i = 0; i < n; i++) /* stays: volatile */
        a[i] = port;
    for (int i = 0; i < n; i++) /* stays: long double */
        wide[i] *= 2;
    for (int i = 0; i < n; i++) /* stays: assembly */
        __asm__("nop");
    for (int i = 0; i < n; i++) /* stays: extent */
        a[i] = p[index[i]];
    for (int i = 0; i < n; i++) /* stays: converts a pointer */
        ((char *)p)[i] = 0;
    for (int i = 0; i < n; i++) /* stays: pointer steps */
        *p++ = 0;
}

int main(void)
{
}
