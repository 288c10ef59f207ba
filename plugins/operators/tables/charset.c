/* A file's bytes as UTF-8. */
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include <weir/codec.h>

#include "charset.h"

#define UTF8_MARK "efbbbf"

static bool begins(span bytes, const char *signatures)
{
    return weir_signature_matches(signatures, bytes.start, span_size(bytes));
}

static bool open_converter(const char *name, iconv_t *converter)
{
    *converter = iconv_open("UTF-8", name);
    return (intptr_t)*converter != -1;
}

bool is_charset(const char *name)
{
    iconv_t converter;
    return open_converter(name, &converter) && iconv_close(converter) == 0;
}

bool is_ascii(span bytes)
{
    uint64_t all = 0, word;
    for (; span_size(bytes) >= sizeof word; bytes.start += sizeof word) {
        memcpy(&word, bytes.start, sizeof word);
        all |= word;
    }
    while (bytes.start < bytes.end)
        all |= (unsigned char)*bytes.start++;
    return !(all & UINT64_C(0x8080808080808080));
}

/* NULL if the first bytes do not tell. */
static const char *evident_charset(span bytes)
{
    static const char *const signs[][2] = {
        {UTF8_MARK, "UTF-8"},     {"fffe0000,0000feff", "UTF-32"}, {"fffe,feff", "UTF-16"},
        {"??00??00", "UTF-16LE"}, {"00??00??", "UTF-16BE"},
    };
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (begins(bytes, signs[i][0]))
            return signs[i][1];
    return NULL;
}

static size_t row_of(const char *start, const char *place)
{
    size_t row = 1;
    for (const char *at = start; at < place; at++)
        row += *at == '\r' || (*at == '\n' && (at == start || at[-1] != '\r'));
    return row;
}

static weir_status convert(span bytes, const char *name, span *text, char **made, weir_error *error)
{
    size_t left = span_size(bytes), room = 3 * left + 1;
    if (!*made && !(*made = malloc(room)))
        return weir_no_memory(error);
    iconv_t converter;
    if (!open_converter(name, &converter))
        return weir_fail(error, WEIR_FAILED, "this system cannot convert from %s", name);
    char *from = (char *)bytes.start, *to = *made;
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    *text = (span){*made, to};
    return left ? weir_fail(error, WEIR_FAILED, "row %zu is not text in %s; set the key encoding",
                            row_of(*made, to), name)
                : WEIR_OK;
}

weir_status charset_decode(span bytes, const char *name, span *text, char **made, weir_error *error)
{
    if (begins(bytes, "504b0304,d0cf11e0"))
        return weir_fail(error, WEIR_FAILED, "this is a workbook or an archive; save it as CSV");
    if (begins(bytes, "1f8b,28b52ffd,fd377a585a"))
        return weir_fail(error, WEIR_FAILED, "the file is compressed; unpack it first");
    *text = bytes;
    name = name ? name : evident_charset(bytes);
    weir_status status = WEIR_OK;
    if (name || !is_ascii(bytes))
        status = convert(bytes, name ? name : "UTF-8", text, made, error);
    if (status == WEIR_FAILED && !name)
        status = convert(bytes, "WINDOWS-1252", text, made, error);
    if (status != WEIR_OK)
        return status;
    while (begins(*text, UTF8_MARK))
        text->start += 3;
    text->end -= span_size(*text) && text->end[-1] == '\x1a'; /* the end of a file, to DOS */
    const char *zero = memchr(text->start, 0, span_size(*text));
    return zero ? weir_fail(error, WEIR_FAILED, "this is not text: row %zu has a zero byte",
                            row_of(text->start, zero))
                : WEIR_OK;
}
