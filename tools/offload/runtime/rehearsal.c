/* Runs the function on made-up pictures, and writes the last result to stdout.
 *
 * Usage: program WIDTH HEIGHT CHANNELS-IN CHANNELS-OUT PICTURES
 * Each picture ends at a page that cannot be touched, so too few channels crash it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <weir/types.h>

#include "entry.h"
#include "libc.h"

static const size_t FENCE = 1 << 24;

static unsigned char *fenced(size_t bytes)
{
    size_t room = (bytes / FENCE + 1) * FENCE;
    unsigned char *start =
        LIBC(mmap)(NULL, room + FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || LIBC(mprotect)(start, room, PROT_READ | PROT_WRITE) != 0)
        exit(WEIR_FATAL);
    return start + room - bytes;
}

/* Slopes, with some noise on them. */
static void paint(void *picture, size_t samples, size_t row)
{
    for (size_t i = 0; i < samples; i++) {
        unsigned level = (unsigned)(i % row / 7 + i / row / 3 + (i * 2654435761U >> 20) % 48) % 256;
        if (ENTRY_SAMPLE == WEIR_F32)
            ((float *)picture)[i] = (float)level / 255;
        else if (ENTRY_SAMPLE == WEIR_U16)
            ((uint16_t *)picture)[i] = (uint16_t)(level * 257);
        else
            ((uint8_t *)picture)[i] = (uint8_t)level;
    }
}

int main(int argc, char **argv)
{
    static const double keys[] = {ENTRY_VALUES 0};
    if (argc != 6)
        return WEIR_INVALID;
    size_t numbers[5];
    for (int i = 0; i < 5; i++)
        numbers[i] = strtoul(argv[i + 1], NULL, 10);
    size_t pixels = numbers[0] * numbers[1], sample = weir_sample_size(ENTRY_SAMPLE);
    size_t bytes_in = pixels * numbers[2] * sample, bytes_out = pixels * numbers[3] * sample;
    unsigned char *picture = fenced(bytes_in), *in = fenced(bytes_in);
    unsigned char *out = ENTRY_IN_PLACE ? in : fenced(bytes_out);
    paint(picture, pixels * numbers[2], numbers[0] * numbers[2]);
    for (size_t i = 0; i < numbers[4]; i++) {
        memcpy(in, picture, bytes_in);
        offload_entry(in, out, (int)numbers[0], (int)numbers[1], (int)numbers[2], keys);
    }
    return fwrite(out, 1, bytes_out, stdout) == bytes_out ? WEIR_OK : WEIR_FATAL;
}
