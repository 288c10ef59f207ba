/* The host codec ceiling: libjpeg-turbo decoding and encoding a folder with nothing in between.
 *
 * Usage: codec-ceiling THREADS QUALITY IN OUT
 * It uses the settings of Weir's codec, and none of its code. Each thread reuses its buffers. With
 * a quality of 0 it only reads and writes, which is the ceiling for a codec on a device. */
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <jpeglib.h>

enum {
    MOST_THREADS = 1024,
    ROOM = 1 << 30
}; /* address space; only what is used gets memory */

static struct dirent **files;
static int file_count, quality, input, output; /* the last two are open folders */
static atomic_int next_file;

static void require(int condition, const char *subject)
{
    if (!condition) {
        perror(subject);
        exit(1);
    }
}

static unsigned char *reserve(void)
{
    void *room = mmap(NULL, ROOM, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(room != MAP_FAILED, "mmap");
    madvise(room, ROOM, MADV_HUGEPAGE);
    return room;
}

static size_t load(const char *path, unsigned char *bytes)
{
    int file = openat(input, path, O_RDONLY);
    ssize_t size = file < 0 ? -1 : read(file, bytes, ROOM);
    require(size > 0, path);
    close(file);
    return (size_t)size;
}

static void save(const char *path, const unsigned char *bytes, size_t size)
{
    int file = openat(output, path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    require(file >= 0 && write(file, bytes, size) == (ssize_t)size && close(file) == 0, path);
}

static void decode(struct jpeg_decompress_struct *in, unsigned char *pixels, JSAMPARRAY rows)
{
    jpeg_read_header(in, TRUE);
    in->out_color_space = JCS_RGB;
    jpeg_start_decompress(in);
    for (size_t y = 0; y < in->output_height; y++)
        rows[y] = pixels + y * 3 * in->output_width;
    while (in->output_scanline < in->output_height)
        jpeg_read_scanlines(in, rows + in->output_scanline,
                            in->output_height - in->output_scanline);
    jpeg_finish_decompress(in);
}

static void encode(struct jpeg_compress_struct *out, JSAMPARRAY rows)
{
    out->input_components = 3;
    out->in_color_space = JCS_RGB;
    jpeg_set_defaults(out);
    jpeg_set_quality(out, quality, TRUE);
    jpeg_start_compress(out, TRUE);
    jpeg_write_scanlines(out, rows, out->image_height);
    jpeg_finish_compress(out);
}

static void *transcode(void *unused)
{
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct in = {.err = jpeg_std_error(&errors)};
    struct jpeg_compress_struct out = {.err = &errors};
    jpeg_create_decompress(&in);
    jpeg_create_compress(&out);
    unsigned char *bytes = reserve(), *pixels = reserve();
    static _Thread_local JSAMPROW rows[JPEG_MAX_DIMENSION];
    for (int i; (i = next_file++) < file_count;) {
        unsigned long size = load(files[i]->d_name, bytes);
        if (quality) {
            jpeg_mem_src(&in, bytes, size);
            decode(&in, pixels, rows);
            size = ROOM;
            jpeg_mem_dest(&out, &bytes, &size);
            out.image_width = in.output_width;
            out.image_height = in.output_height;
            encode(&out, rows);
        }
        save(files[i]->d_name, bytes, size);
    }
    jpeg_destroy_compress(&out);
    jpeg_destroy_decompress(&in);
    return unused;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

int main(int argc, char **argv)
{
    long count = argc == 5 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS) {
        fputs("usage: codec-ceiling THREADS QUALITY IN OUT\n", stderr);
        return 2;
    }
    quality = (int)strtol(argv[2], NULL, 10);
    mkdir(argv[4], 0777);
    require((input = open(argv[3], O_RDONLY | O_DIRECTORY)) >= 0, argv[3]);
    require((output = open(argv[4], O_RDONLY | O_DIRECTORY)) >= 0, argv[4]);
    require((file_count = scandir(argv[3], &files, is_visible, NULL)) >= 0, argv[3]);
    pthread_t threads[MOST_THREADS];
    for (long i = 0; i < count; i++)
        require(pthread_create(&threads[i], NULL, transcode, NULL) == 0, "pthread_create");
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
