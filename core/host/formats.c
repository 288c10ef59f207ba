/* Telling which codec a name or a file belongs to, from the catalog alone. */
#include <string.h>

#include "base/text.h"
#include "host/engine.h"

static int hex_digit(char digit)
{
    return is_digit(digit) ? digit - '0' : digit - 'a' + 10;
}

static bool begins_as(const char *pattern, size_t digits, const uint8_t *start, size_t size)
{
    if (digits / 2 > size)
        return false;
    for (size_t i = 0; i < digits / 2; i++, pattern += 2)
        if (*pattern != '?' && 16 * hex_digit(pattern[0]) + hex_digit(pattern[1]) != start[i])
            return false;
    return digits > 0;
}

bool weir_signature_matches(const char *signatures, const void *start, size_t size)
{
    for (const char *at = signatures; *at; at += *at == ',') {
        size_t digits = strcspn(at, ",");
        if (begins_as(at, digits, start, size))
            return true;
        at += digits;
    }
    return false;
}

const char *weir_format_of(const weir_engine *engine, const void *start, size_t size)
{
    for (size_t i = 0; i < engine->catalog.offer_count; i++) {
        const offer *offer = &engine->catalog.offers[i];
        if (offer->kind == OFFER_CODEC && weir_signature_matches(offer->signatures, start, size))
            return offer->name;
    }
    return NULL;
}

const char *weir_format_named(const weir_engine *engine, const char *name)
{
    for (size_t i = 0; i < engine->catalog.offer_count; i++) {
        const offer *offer = &engine->catalog.offers[i];
        if (offer->kind == OFFER_CODEC &&
            (same_name(offer->name, name) || list_find(offer->extensions, ',', name) >= 0))
            return offer->name;
    }
    return NULL;
}

const char *weir_format_extension(const weir_engine *engine, const char *format)
{
    const offer *offer = catalog_find(&engine->catalog, OFFER_CODEC, format);
    return offer ? offer->usual_extension : NULL;
}
