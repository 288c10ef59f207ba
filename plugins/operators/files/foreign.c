/* Image formats that may have no codec here. */
#include <strings.h>

#include <weir/codec.h>

#include "foreign.h"

#define BRAND(four_characters) "????????66747970" four_characters /* after "ftyp" */

static const struct {
    const char *name, *extensions[3], *signatures;
} formats[] = {
    {"AVIF", {"avif"}, BRAND("61766966") "," BRAND("61766973")},
    {"BMP", {"bmp"}, "424d????????00000000"},
    {"GIF", {"gif"}, "474946383761,474946383961"},
    {"HEIC",
     {"heic", "heif", "hif"},
     BRAND("68656963") "," BRAND("68656978") "," BRAND("6d696631")},
    {"JPEG 2000", {"jp2", "j2k"}, "0000000c6a502020,ff4fff51"},
    {"JPEG XL", {"jxl"}, "0000000c4a584c20,ff0a"},
    {"TIFF", {"tif", "tiff"}, "49492a00,4d4d002a,49492b00,4d4d002b"},
    {"WebP", {"webp"}, "52494646????????57454250"},
};

enum {
    FORMAT_COUNT = sizeof formats / sizeof *formats
};

bool is_foreign_extension(const char *extension)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        for (size_t e = 0; e < 3 && formats[i].extensions[e]; e++)
            if (strcasecmp(formats[i].extensions[e], extension) == 0)
                return true;
    return false;
}

const char *foreign_format_of(const void *start, size_t size)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (weir_signature_matches(formats[i].signatures, start, size))
            return formats[i].name;
    return NULL;
}
