/* Memory, lists and text that last until the program ends. */
#include <ctype.h>

#include "pool.h"

static void **kept; /* so that a leak checker sees an owner */
static size_t kept_count;

void *keep(void *allocated)
{
    if (!(kept_count & (kept_count - 1)))
        kept = certain(reallocarray(kept, 2 * kept_count + 1, sizeof *kept));
    return kept[kept_count++] = certain(allocated);
}

void give_up(const void *recent)
{
    for (size_t i = kept_count; i--;) {
        if (kept[i] == recent) {
            free(kept[i]);
            kept[i] = NULL;
            return;
        }
    }
}

void *copy_of(const void *data, size_t size)
{
    return memcpy(keep(allocate(size + 1, 1)), data, size);
}

void *with_room(void *items, size_t count)
{
    if (count & (count - 1))
        return items;
    void *larger = keep(allocate(2 * count, sizeof(void *)));
    return count ? memcpy(larger, items, count * sizeof(void *)) : larger;
}

size_t place_of(const void *items, size_t count, const void *item)
{
    for (size_t i = 0; i < count; i++)
        if (memcmp((const char *)items + i * sizeof item, &item, sizeof item) == 0)
            return i;
    return NONE;
}

words words_of(const char *const *list)
{
    words all = {0};
    for (; *list; list++)
        PUSH(all, *list);
    return all;
}

const char *text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *made = keep(text_from(format, arguments));
    va_end(arguments);
    return made;
}

const char *joined(words list, const char *separator)
{
    size_t size = 1;
    EACH (word, list)
        size += strlen(word) + strlen(separator);
    char *whole = keep(allocate(size, 1)), *end = whole;
    for (size_t i = 0; i < list.count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), list.items[i]);
    return whole;
}

const char *quoted(const char *string)
{
    char *whole = keep(allocate(4 * strlen(string) + 3, 1)), *end = stpcpy(whole, "\"");
    for (const unsigned char *c = (const unsigned char *)string; *c; c++)
        end += sprintf(end, *c < ' ' ? "\\%03o" : strchr("\"\\?", *c) ? "\\%c" : "%c", *c);
    *end = '"';
    return whole;
}

const char *lower_case(const char *name)
{
    char *lower = copy_of(name, strlen(name));
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return lower;
}

bool is_among(const char *word, const char *list)
{
    size_t length = word ? strlen(word) : 0;
    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

const char *read_whole(const char *path, size_t *size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *bytes = NULL;
    size_t count = 0;
    for (size_t room = 4096; !bytes || (!feof(file) && !ferror(file)); room *= 2) {
        bytes = certain(realloc(bytes, room + 1));
        count += fread(bytes + count, 1, room - count, file);
    }
    bool failed = ferror(file);
    fclose(file);
    bytes[count] = '\0';
    if (size)
        *size = count;
    keep(bytes);
    return failed ? NULL : bytes;
}
