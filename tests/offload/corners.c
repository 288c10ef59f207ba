/* Loops that are safe only as long as every check at run time is right. The comments say how often
 * each goes to the device, and how often it stays. All of its arithmetic is exact. */
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define EACH_UP_TO(i, n) for (int i = 0; i < (n); i++)

enum {
    PAGE = 4096,
    COUNT = PAGE / sizeof(int)
};

static void show(const char *name, const int *values, int count)
{
    unsigned hash = 0;
    while (count--)
        hash = hash * 31 + (unsigned)*values++;
    printf("%s %u\n", name, hash);
}

/* One page, between two that cannot be touched. */
static int *fenced(int seed)
{
    char *start = mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int *values = (int *)(start + PAGE), left = COUNT;
    mprotect(values, PAGE, PROT_READ | PROT_WRITE);
    while (left--)
        values[left] = (left * 37 + seed) % 101;
    return values;
}

static void doubled(int *to, const int *from, int n)
{
    for (int i = 0; i < n; i++) /* runs: 3 2 */
        to[i] = 2 * from[i] + 1;
}

static void stripes(int *a, int rows, int width, int stride)
{
    for (int i = 0; i < rows; i++) /* runs: 1 1 */
        for (int j = 0; j < width; j++)
            a[i * stride + j] = a[i * stride + j] * 3 + i;
}

static void masked(int *to, const int *from, const int *mask, const int *bias)
{
    for (int i = 0; i < 2 * COUNT; i++) /* runs: 2 0 */
        if (mask[i / 2] >= 0 && i * i < COUNT * COUNT)
            to[i] = from[i] + (bias ? bias[i] : 7);
}

static void bounded_by(int *a, const int *limit)
{
    for (int i = 0; i < *limit; i++) /* runs: 1 1 */
        a[i] = 3;
}

static void wrapping(int *to, const int *from, unsigned start)
{
    for (unsigned i = 0; i < 20; i++) /* runs: 1 1 */
        to[i] = from[start + i + 30];
}

static void twice(int **rows, int n)
{
    for (int i = 0; i < n; i++) /* runs: 1 1 */
        for (int j = 0; j < 16; j++)
            rows[i][j] += rows[i][j] + i;
}

static void overlaps(int *a, int *b)
{
    doubled(a, b, COUNT);
    doubled(a + 1, a, 100);
    doubled(a, a + 100, 100);
    doubled(b, b + 99, 100);
    doubled(NULL, NULL, 0);
    stripes(a, 10, 7, 9);
    stripes(b, 10, 7, 5);
    a[5] = 50;
    bounded_by(b, a + 5);
    bounded_by(a, a + 5);
    wrapping(a, b, 1);
    wrapping(a + 20, b, -10);
    twice((int *[]){a, a + 64, a + 16}, 3);
    twice((int *[]){b, b + 32, b}, 3);
}

static void what_is_left(int *a, int n)
{
    int i, total = 5, least = 1000, bits = 0, kernel = 3, local = 2;
    long product = 1;
    unsigned char most = 0, narrow = 0;
    for (i = 3; i < n; i += 4) { /* runs: 2 0 */
        total -= a[i] % kernel;
        if (a[i] < least)
            least = a[i];
        bits ^= a[i] << local;
        product *= i < 40 ? 2 : 1;
        unsigned char own = a[i];
        most = own > most ? own : most;
        narrow += own;
    }
    printf("%d %d %d %d %ld %d %d\n", i, total, least, bits, product, most, narrow);
}

static void odd_places(int *a, bool wanted)
{
    static const int weights[2][3] = {{1, 2, 3}, {4, 5, 6}};
    if (wanted)
        EACH_UP_TO(i, 60) /* runs: 1 0 */
    a[i] += weights[i % 2][i % 3] + (bool)a[i] + -(-i);
    else a[0] = -1;
    for (size_t i = 50; i > 0; i--) /* runs: 2 0 */
        a[2 * i] = a[2 * i - 1] / 2;
}

/* The host's reads and writes between the loops have to be seen by both sides. */
static void shared_with_host(int *a, int *b)
{
    for (int t = 0; t < 6; t++) {
        for (int i = 1; i < 99; i++) /* runs: 6 0 */
            b[i] = (a[i - 1] + a[i + 1] + t) % 1000;
        if (t % 2)
            b[7] += b[8];
        for (int i = 0; i < 100 + t; i++) /* runs: 6 0 */
            a[i] = i == 0 || i == 104 ? 1 : b[i - 1] - b[i + 1] % 5;
    }
}

static void handler(int number)
{
    (void)number;
}

int main(void)
{
    int *a = fenced(1), *b = fenced(2), *c = fenced(3);
    signal(SIGINT, handler);
    errno = EDOM;
    overlaps(a, b);
    printf("errno %d, handler %d\n", errno, signal(SIGINT, SIG_DFL) == handler);
    show("overlaps", a, COUNT), show("overlaps", b, COUNT);
    mprotect(c, PAGE, PROT_READ);
    masked(a, c, c, NULL);
    masked(b, c, c, c);
    show("masked", a, COUNT), show("masked", b, COUNT);
    what_is_left(a, 998);
    what_is_left(a, 0);
    odd_places(a, true);
    odd_places(b, false);
    shared_with_host(a, b);
    show("shared", a, COUNT), show("shared", b, COUNT);
    fflush(stdout);
    if (fork() == 0) {
        doubled(a, b, 9);
        show("child", a, 9);
        fflush(stdout);
        _exit(0);
    }
    wait(NULL);
}
