/* Finding and removing properties in XMP, whose other bytes stay as they are.
 *
 * A property is an attribute or an element. It is known by its name without the prefix, since a
 * file may choose its own prefixes. */
#include <stdlib.h>

#include "metadata.h"

#define BLANKS " \t\r\n"
#define NAME_ENDS BLANKS "<>=/\"'"

typedef struct property {
    const char *start, *name;
    size_t name_size;
    const char *value;
    const char *value_end, *end; /* of an element, NULL until close_element */
} property;

/* With a terminator; NULL for UTF-16 and UTF-32, which are not looked into. */
static char *copy_of(span xmp)
{
    while (xmp.size && !xmp.data[xmp.size - 1])
        xmp.size--;
    return xmp.size && !memchr(xmp.data, 0, xmp.size) ? strndup((const char *)xmp.data, xmp.size)
                                                      : NULL;
}

typedef struct scanner {
    const char *at;
    bool in_tag; /* where attributes may follow */
} scanner;

static bool take_attribute(scanner *self, property *found)
{
    const char *name = self->at + strspn(self->at, BLANKS);
    size_t size = strcspn(name, NAME_ENDS);
    const char *quote = name + size + strspn(name + size, BLANKS "=");
    const char *last = *quote == '"' || *quote == '\'' ? strchr(quote + 1, *quote) : NULL;
    if (!last)
        return false;
    *found = (property){self->at, name, size, quote + 1, last, last + 1};
    self->at = found->end;
    return true;
}

static bool take_property(scanner *self, property *found)
{
    if (self->in_tag && take_attribute(self, found))
        return true;
    const char *start = strchr(self->at, '<');
    while (start && start[1] && strchr("/?!", start[1]))
        start = strchr(start + 1, '<');
    if (!start)
        return false;
    size_t size = strcspn(start + 1, NAME_ENDS);
    scanner ahead = {.at = self->at = start + 1 + size};
    while (take_attribute(&ahead, found))
        continue;
    const char *last = ahead.at + strspn(ahead.at, BLANKS "/");
    *found = (property){start, start + 1, size, last + (*last == '>'), NULL, NULL};
    self->in_tag = true;
    return true;
}

/* Finds its end, and moves there. One that is never closed takes all the rest. */
static void close_element(scanner *self, property *element)
{
    const char *at = element->value;
    bool empty = at[-1] == '>' && at[-2] == '/';
    while (!empty && *at &&
           !(at[0] == '<' && at[1] == '/' && !strncmp(at + 2, element->name, element->name_size) &&
             strchr(NAME_ENDS, at[2 + element->name_size])))
        at++;
    element->value_end = at;
    at += empty ? 0 : strcspn(at, ">");
    element->end = at + (!empty && *at);
    *self = (scanner){.at = element->end};
}

/* A name that ends in a colon stands for all with that prefix. */
static bool is_named(const property *property, const char *name)
{
    size_t size = strlen(name);
    if (property->name_size <= size)
        return false;
    if (name[size - 1] == ':')
        return strncmp(property->name, name, size) == 0;
    const char *tail = property->name + property->name_size - size;
    return tail[-1] == ':' && strncmp(tail, name, size) == 0;
}

static void add_code_point(output *text, unsigned long code)
{
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    output_add_big_endian(text, (uint32_t)((more ? 0xff80U >> more : 0) | code >> 6 * more), 1);
    while (more--)
        output_add_big_endian(text, 0x80 | (code >> 6 * more & 0x3f), 1);
}

/* Returns what follows the character or the entity. */
static const char *add_character(output *text, const char *at)
{
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    for (size_t i = 0; i < COUNT(entities); i++) {
        if (strncmp(at, entities[i], strlen(entities[i])) == 0) {
            output_add(text, &"&<>\"'"[i], 1);
            return at + strlen(entities[i]);
        }
    }
    if (at[0] == '&' && at[1] == '#') {
        char *end;
        unsigned long code = strtoul(at + 2 + (at[2] == 'x'), &end, at[2] == 'x' ? 16 : 10);
        if (code && *end == ';') {
            add_code_point(text, code);
            return end + 1;
        }
    }
    output_add(text, at, 1);
    return at + 1;
}

/* The text between the tags, with a semicolon between the pieces. */
static void add_pieces(output *text, const char *at, const char *end, bool all)
{
    size_t start = text->size;
    while ((at += strspn(at, BLANKS)) < end && (all || text->size == start)) {
        if (*at == '<') {
            at += strcspn(at, ">");
            at += at < end;
            continue;
        }
        if (text->size > start)
            output_add_span(text, LITERAL("; "));
        while (at < end && *at != '<')
            at = add_character(text, at);
    }
}

void xmp_find(span xmp, const char *name, bool all, output *text)
{
    char *copy = copy_of(xmp);
    scanner scanner = {.at = copy};
    for (property found; copy && take_property(&scanner, &found);) {
        if (!is_named(&found, name))
            continue;
        if (!found.end)
            close_element(&scanner, &found);
        if (*found.value_end) /* or it is never closed, and would bring the private ones along */
            add_pieces(text, found.value, found.value_end, all);
        break;
    }
    free(copy);
}

static bool is_stale(const property *property)
{
    static const char *const names[] = {
        /* The stored pixels, and places in them. */
        "Orientation", "ImageWidth", "ImageLength", "ImageHeight", "PixelXDimension",
        "PixelYDimension", "BitsPerSample", "SamplesPerPixel", "PhotometricInterpretation",
        "ColorSpace", "ColorMode", "ICCProfile", "Regions", "RegionInfo", "SubjectArea",
        /* Other pictures, in the packet or behind the main one. */
        "Thumbnails", "PageInfo", "MakerNote", "HasExtendedXMP",
        "Container:", "GContainer:", "GCamera:", "GDepth:", "GImage:", "hdrgm:"};
    for (size_t i = 0; i < COUNT(names); i++)
        if (is_named(property, names[i]))
            return true;
    /* A JPEG or a PNG in base 64, whatever it is called. */
    const char *value = property->value + strspn(property->value, BLANKS);
    return strncmp(value, "/9j/", 4) == 0 || strncmp(value, "iVBORw0K", 8) == 0;
}

/* Of a property such as "300/1"; 0 if there is none. */
static double fraction(span xmp, const char *name)
{
    output text = {0};
    xmp_find(xmp, name, false, &text);
    output_add(&text, "", 1);
    double value = 0;
    if (!text.failed) {
        char *end;
        value = (double)strtoul((char *)text.data, &end, 10);
        unsigned long denominator = *end == '/' ? strtoul(end + 1, NULL, 10) : 1;
        value = denominator ? value / (double)denominator : 0;
    }
    free(text.data);
    return value;
}

/* The two properties trade names, in their closing tags too. */
static void exchange_resolutions(char *text)
{
    for (char *colon = text; (colon = strchr(colon, ':')); colon++)
        if ((colon[1] == 'X' || colon[1] == 'Y') &&
            strncmp(colon + 2, "Resolution", strlen("Resolution")) == 0)
            colon[1] = colon[1] == 'X' ? 'Y' : 'X';
}

void xmp_write(span xmp, bool transposed, output *output)
{
    char *copy = copy_of(xmp);
    if (!copy)
        return;
    if (transposed && fraction(xmp, "XResolution") != fraction(xmp, "YResolution"))
        exchange_resolutions(copy);
    const char *written = copy;
    scanner scanner = {.at = copy};
    for (property found; take_property(&scanner, &found);) {
        if (!is_stale(&found))
            continue;
        if (!found.end)
            close_element(&scanner, &found);
        output_add(output, written, (size_t)(found.start - written));
        written = found.end;
    }
    output_add_span(output, span_of_text(written));
    free(copy);
}
