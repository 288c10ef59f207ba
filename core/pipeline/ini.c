/* Reading INI text into a document. */
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "pipeline/document.h"

typedef struct reader {
    document *document;
    char *rest; /* NULL after the last line */
    int line;
    weir_error *error;
} reader;

/* A copy in UTF-8 with no byte-order mark, and "\n" for each kind of line ending. */
static weir_status normalize(const document *document, const char *bytes, size_t size, char **clean,
                             weir_error *error)
{
    size_t room = 2 * size; /* UTF-16 grows by half at most */
    char *end = *clean = malloc(room + 1);
    if (!end)
        return weir_no_memory(error);
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0)) {
        iconv_t converter = iconv_open("UTF-8", "UTF-16");
        bool opened = (intptr_t)converter != -1;
        if (opened) {
            iconv(converter, (char **)&bytes, &size, &end, &room);
            iconv_close(converter);
        }
        if (!opened || size)
            return document_error(document, 1, error,
                                  "its UTF-16 cannot be read; save it as UTF-8");
    } else {
        size_t mark = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        end = mempcpy(end, bytes + mark, size - mark);
    }

    char *to = *clean;
    int line = 1;
    for (const char *from = *clean; from < end; from++) {
        if (!*from)
            return document_error(document, line, error,
                                  "this is not a text file; %s is saved as UTF-8",
                                  document->foreign ? "an INI file" : "a pipeline");
        if (*from == '\r' && from + 1 < end && from[1] == '\n')
            continue;
        *to = (char)(*from == '\r' ? '\n' : *from);
        line += *to++ == '\n';
    }
    *to = '\0';
    return WEIR_OK;
}

static bool is_comment_mark(char c)
{
    return c == '#' || c == ';';
}

/* `text` must not be the start of the line, since this looks at the character before it. Quoted
 * text in a condition holds no comment; an apostrophe inside a word opens none. */
static void cut_comment(char *text)
{
    for (; *text; text++) {
        if ((*text == '"' || *text == '\'') && strchr(" \t=<>(,", text[-1]) &&
            strchr(text + 1, *text)) {
            text = strchr(text + 1, *text);
        } else if (is_comment_mark(*text) && is_blank(text[-1]) &&
                   (is_blank(text[1]) || !text[1])) {
            *text = '\0';
            return;
        }
    }
}

static bool only_comment(const char *text)
{
    text += strspn(text, " \t");
    return !*text || is_comment_mark(*text);
}

/* Columns, with tab stops every eight. */
static size_t indentation(const char *line)
{
    size_t columns = 0;
    for (; is_blank(*line); line++)
        columns += *line == '\t' ? 8 - columns % 8 : 1;
    return columns;
}

/* The lines below that are indented more deeply than the key, exactly as they are. */
static weir_status read_block(reader *in, const char *key, size_t key_indentation)
{
    int key_line = in->line;
    text block = {0};
    size_t length = 0; /* without the empty lines at the end */
    while (in->rest) {
        char first = in->rest[strspn(in->rest, " \t")];
        bool empty = !first || first == '\n';
        if (!empty && indentation(in->rest) <= key_indentation)
            break;
        text_format(&block, "%s\n", strsep(&in->rest, "\n"));
        in->line++;
        if (!empty)
            length = block.length;
    }
    char *value = text_finish(&block);
    if (!value)
        return weir_no_memory(in->error);
    value[length] = '\0';
    weir_status status =
        document_add_entry(in->document, key, value, key_line, key_line + 1, in->error);
    free(value);
    return status;
}

/* Quotes have no escapes, so that a Windows path means what it says. */
static weir_status read_value(reader *in, const char *key, char *value, size_t key_indentation)
{
    value += strspn(value, " \t");
    char *close = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : value;
    if (!close)
        return document_error(in->document, in->line, in->error,
                              "the value of \"%s\" has no closing quote", key);
    if (close != value && only_comment(close + 1)) {
        *close = '\0';
        value++;
    } else {
        cut_comment(close + (close != value));
        value = trim(value);
        if (strcmp(value, "|") == 0)
            return read_block(in, key, key_indentation);
    }
    return document_add_entry(in->document, key, value, in->line, in->line, in->error);
}

static weir_status read_section(reader *in, char *line)
{
    char *close = strchr(line, ']');
    if (!close)
        return document_error(in->document, in->line, in->error, "\"%s\" has no closing ]", line);
    if (!only_comment(close + 1))
        return document_error(in->document, in->line, in->error,
                              "\"%s\" follows the ]; put each key on a line of its own",
                              trim(close + 1));
    *close = '\0';
    return document_add_section(in->document, trim(line + 1), in->line, in->error);
}

static weir_status read_line(reader *in, char *line)
{
    size_t columns = indentation(line);
    line = trim(line);
    if (only_comment(line))
        return WEIR_OK;
    if (*line == '[')
        return read_section(in, line);
    char *equals = strchr(line, '=');
    if (!equals || equals == line)
        return document_error(in->document, in->line, in->error,
                              "expected [%s] or key = value, not \"%.200s\"",
                              section_noun(in->document), line);
    *equals = '\0';
    return read_value(in, trim(line), equals + 1, columns);
}

weir_status ini_parse(document *document, const char *bytes, size_t size, weir_error *error)
{
    if (size > LARGEST_DOCUMENT)
        return document_error(document, 1, error, "it takes more than %d MiB",
                              LARGEST_DOCUMENT >> 20);
    char *clean;
    weir_status status = normalize(document, bytes, size, &clean, error);
    reader in = {document, clean, 0, error};
    while (status == WEIR_OK && in.rest) {
        in.line++;
        status = read_line(&in, strsep(&in.rest, "\n"));
    }
    free(clean);
    return status;
}

weir_status ini_read(document *document, weir_error *error)
{
    const char *path = document->name;
    if (strchr(path, '/') && !(document->folder = folder_of(path)))
        return weir_no_memory(error);
    size_t size;
    char *bytes = read_file(path, LARGEST_DOCUMENT, &size);
    if (!bytes)
        return weir_fail(error, WEIR_INVALID, "cannot read %s%s: %m",
                         document->foreign ? "" : "the pipeline ", path);
    weir_status status = ini_parse(document, bytes, size, error);
    free(bytes);
    return status;
}
