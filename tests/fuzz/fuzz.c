/* libFuzzer's entry, and the forms in which parsers take their input. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"

extern const weir_plugin weir_plugin_entry __attribute__((weak));

void broken(const char *promise, const char *file, int line)
{
    fprintf(stderr, "%s:%d: expected %s\n", file, line, promise);
    abort();
}

weir_engine *fuzz_engine(void)
{
    static weir_engine *engine;
    weir_engine_options options = {sizeof options, .plugin = &weir_plugin_entry};
    if (!engine) {
        unsetenv("WEIR_PLUGIN_PATH");
        EXPECT(weir_engine_new(&options, &engine, &(weir_error){0}) == WEIR_OK);
    }
    return engine;
}

weir_item *new_item(void)
{
    weir_item *item = weir_item_new(fuzz_engine(), "input");
    EXPECT(item);
    return item;
}

weir_item *as_file_item(const char *data, size_t size)
{
    weir_item *file = new_item();
    weir_shape shape = weir_bytes_shape(size);
    EXPECT(weir_item_wrap(file, &shape, data, NULL, NULL, &(weir_error){0}) == WEIR_OK);
    return file;
}

char *as_string(const char *data, size_t size)
{
    char *string = strndup(data, size);
    EXPECT(string);
    return string;
}

const char *as_path(const char *data, size_t size)
{
    static int file = -1;
    static char path[32];
    if (file < 0) {
        file = memfd_create("input", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    EXPECT(pwrite(file, data, size, 0) == (ssize_t)size && ftruncate(file, (off_t)size) == 0);
    return path;
}

void touch(const void *data, size_t size)
{
    static char sink[4096];
    for (size_t done = 0; done < size; done += sizeof sink) {
        size_t left = size - done;
        memcpy(sink, (const char *)data + done, left < sizeof sink ? left : sizeof sink);
        __asm__ volatile("" : : "r"(sink) : "memory");
    }
}

/* With FUZZ_VERDICTS set, prints a line for each input: "accepted", or why it was not. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    weir_error error;
    *error.message = '\0';
    weir_status status = fuzz((const char *)data, size, &error);
    EXPECT(status == WEIR_OK || status == WEIR_FAILED || status == WEIR_INVALID);
    EXPECT(status == WEIR_OK || *error.message);
    if (getenv("FUZZ_VERDICTS"))
        printf("%s\n", status == WEIR_OK ? "accepted" : error.message);
    return 0;
}
