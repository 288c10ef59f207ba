/* What the examples on records share with their references and peers: options, a clock and noise.
 */
#ifndef EXAMPLES_TRIAL_H
#define EXAMPLES_TRIAL_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

typedef struct trial {
    const char *device, *output;
    int size, steps, rounds;
} trial;

_Noreturn static inline void die(const char *message)
{
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static inline int read_number(const char *text, int most)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > most) {
        fprintf(stderr, "\"%s\" is not a number from 1 to %d\n", text, most);
        exit(2);
    }
    return (int)number;
}

static inline trial read_trial(int argc, char **argv, int usual_size, int largest_size)
{
    trial given = {"auto", NULL, usual_size, .steps = 10, .rounds = 1};
    for (int code; (code = getopt(argc, argv, "d:n:s:r:o:")) != -1;) {
        if (code == '?')
            die("options: -d DEVICE, -n SIZE, -s STEPS, -r ROUNDS, -o FILE-FOR-THE-RAW-RESULT");
        given.device = code == 'd' ? optarg : given.device;
        given.output = code == 'o' ? optarg : given.output;
        given.size = code == 'n' ? read_number(optarg, largest_size) : given.size;
        given.steps = code == 's' ? read_number(optarg, 100000) : given.steps;
        given.rounds = code == 'r' ? read_number(optarg, 100000) : given.rounds;
    }
    return given;
}

static inline void *zeroed(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        die("out of memory");
    return memory;
}

static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline void end_round(double start)
{
    printf("%.6f s\n", now() - start);
}

static inline void save(const trial *trial, const void *result, size_t bytes)
{
    if (!trial->output)
        return;
    FILE *file = fopen(trial->output, "wb");
    if (!file || fwrite(result, 1, bytes, file) != bytes || fclose(file) != 0)
        die("cannot write the result");
}

/* From 0 to `range` - 1, and always the same for the same two numbers. */
static inline int noise(int first, int second, int range)
{
    uint64_t bits = ((uint64_t)first << 32 | (uint32_t)second) + 1;
    for (int i = 0; i < 2; i++)
        bits = (bits ^ bits >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    return (int)((bits >> 32) % (uint64_t)range);
}

#endif
