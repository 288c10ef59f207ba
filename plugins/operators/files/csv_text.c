/* Text in a cell of CSV, which a spreadsheet must not take for anything else. */
#include <string.h>

#include "csv_text.h"

#define DIGITS "0123456789"

static size_t count_letters(const char *text)
{
    size_t count = 0;
    while ((text[count] | 0x20) >= 'a' && (text[count] | 0x20) <= 'z')
        count++;
    return count;
}

/* Whether some letters are one of the words, or at least the first three letters of one. */
static bool is_among(const char *letters, size_t length, const char *words)
{
    for (size_t whole; *words; words += whole + (words[whole] == ' ')) {
        whole = count_letters(words);
        size_t same = 0;
        while (same < length && same < whole && (letters[same] | 0x20) == words[same])
            same++;
        if (same == length && (length == whole || length >= 3))
            return true;
    }
    return false;
}

/* Such as 00123, 1e5, 50%, 3-4, 12:30 pm, mar1 or TRUE. */
static bool looks_like_value(const char *text)
{
    static const char words[] = "e t am pm january february march april may june july august "
                                "september october november december";
    size_t length = count_letters(text);
    if (!strpbrk(text, DIGITS))
        return length >= 4 && !text[length] && is_among(text, length, "true false");
    while (*(text += strspn(text, DIGITS " .,:/+-%$()"))) {
        length = count_letters(text);
        if (!length || !is_among(text, length, words))
            return false;
        text += length;
    }
    return true;
}

/* Spreadsheets may trim spaces, and in East Asia take the full-width signs too. */
static bool looks_like_formula(const char *text)
{
    static const char *const signs[] = {"=",  "+",  "-",  "@",  "\t", "\r",
                                        "\n", "＝", "＋", "－", "＠"};
    text += strspn(text, " ");
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (strncmp(text, signs[i], strlen(signs[i])) == 0)
            return true;
    return false;
}

bool csv_is_marked(const char *text)
{
    return *text++ == '\'' && (*text == '\'' || looks_like_formula(text) || looks_like_value(text));
}

/* A sign and some digits call no function, and a sign alone is a common label. */
static bool needs_mark(const char *text, csv_marks marks)
{
    if (marks == MARK_VALUES)
        return *text == '\'' || looks_like_formula(text) || looks_like_value(text);
    return marks == MARK_FORMULAS &&
           (csv_is_marked(text) ||
            (looks_like_formula(text) && text[strspn(text, DIGITS " .,:/+-%()")]));
}

/* Semicolons and tabs are quoted since they are separators in some locales, and spaces at the ends
 * since readers take them for padding. */
void csv_write_text(const char *text, csv_marks marks, FILE *file)
{
    bool padded = *text && (*text == ' ' || text[strlen(text) - 1] == ' ');
    bool quoted = padded || strpbrk(text, ",;\t\"\r\n");
    fputs(quoted ? "\"" : "", file);
    if (needs_mark(text, marks))
        fputc('\'', file);
    for (; *text; text++) {
        if (*text == '"')
            putc_unlocked('"', file);
        putc_unlocked(*text, file);
    }
    fputs(quoted ? "\"" : "", file);
}
