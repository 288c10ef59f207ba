/* Formats that may have no codec here, and the names of videos. */
#include <weir/codec.h>

#include "foreign.h"
#include "paths.h"

#define BRAND(characters) "????????66747970" characters /* after "ftyp" */
#define TIFF_SIGNATURES "49492a00,4d4d002a,49492b00,4d4d002b"

typedef struct format {
    const char *name, *extensions, *signatures;
} format;

static const format formats[] = {
    {"camera raw",
     "3fr,arw,cr2,cr3,crw,dcr,dng,erf,iiq,kdc,mef,mos,mrw,nef,nrw,orf,pef,raf,rw2,rwl,sr2,srf,srw,"
     "x3f",
     BRAND("63727820") ",49491a0000004845,4949524f,49495253,4d4d4f52,49495500,46554a4946494c4d,"
                       "004d524d,464f5662"},
    {"AVIF", "avif", BRAND("61766966") "," BRAND("61766973")},
    {"BMP", "bmp", "424d????????00000000"},
    {"GIF", "gif", "474946383761,474946383961"},
    {"HEIC", "heic,heif,hif",
     BRAND("686569") "," BRAND("686576") "," BRAND("6d696631") "," BRAND("6d736631")},
    {"JPEG 2000", "jp2,j2k,jpf,jpx", "0000000c6a502020,ff4fff51"},
    {"JPEG XL", "jxl", "0000000c4a584c20,ff0a"},
    {"JPEG XR", "jxr,wdp", "4949bc"},
    {"Netpbm", "pbm,pgm,ppm,pnm", "50340a,50350a,50360a,503420,503520,503620"},
    {"OpenEXR", "exr", "762f3101"},
    {"PSD", "psd,psb", "38425053"},
    {"QOI", "qoi", "716f6966"},
    {"TIFF", "tif,tiff", TIFF_SIGNATURES},
    {"WebP", "webp", "52494646????????57454250"},
};

static const format *const camera_raw = formats;
static const format *const end = formats + sizeof formats / sizeof *formats;

bool is_foreign_extension(const char *extension)
{
    for (const format *format = formats; format < end; format++)
        if (is_listed(format->extensions, extension))
            return true;
    return false;
}

const char *foreign_format_of(const weir_engine *engine, const char *extension, const void *start,
                              size_t size)
{
    /* Most raw files begin as a TIFF of their preview. The TIFF codec sees through the usual ones
     * under any name, but each maker has its own way. */
    if (weir_signature_matches(TIFF_SIGNATURES, start, size) &&
        is_listed(camera_raw->extensions, extension))
        return camera_raw->name;
    if (weir_format_of(engine, start, size))
        return NULL;
    for (const format *format = formats; format < end; format++)
        if (weir_signature_matches(format->signatures, start, size))
            return format->name;
    return NULL;
}

bool is_mjpeg(const char *name)
{
    return is_listed("mjpeg,mjpg", extension_of(name));
}

bool is_stream(const char *name)
{
    return (is_mjpeg(name) || is_listed("y4m", extension_of(name))) && !is_folder(name);
}

bool is_container_extension(const char *extension)
{
    return is_listed("avi,m4v,mkv,mov,mp4,mpg,ts,webm", extension);
}
