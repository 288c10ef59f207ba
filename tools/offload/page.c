/* Lines of code, indented by their braces. */
#include "page.h"

enum {
    PAGE_WIDTH = 100
};

void line(page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *code = keep(text_from(format, arguments));
    va_end(arguments);
    page->depth -= *code == '}';
    PUSH(page->lines, text("%*s%s", *code == '#' ? 0 : 4 * page->depth, "", code));
    page->depth += *code && code[strlen(code) - 1] == '{';
}

void blank_line(page *page)
{
    if (page->lines.count && *LAST(page->lines))
        PUSH(page->lines, "");
}

void list_line(page *page, const char *head, words items, const char *tail)
{
    const char *open = head, *continued = *head == '#' ? " \\" : "";
    for (size_t i = 0; i < items.count; i++) {
        const char *item = text("%s%s", items.items[i], i + 1 < items.count ? "," : "");
        if (4 * (size_t)page->depth + strlen(open) + strlen(item) + 4 > PAGE_WIDTH) {
            PUSH(page->lines, text("%*s%s%s", 4 * page->depth, "", open, continued));
            open = text("        %s", item);
        } else {
            open = text("%s%s%s", open, i ? " " : "", item);
        }
    }
    line(page, "%s%s", open, tail);
}

const char *page_text(const page *page)
{
    return page->lines.count ? text("%s\n", joined(page->lines, "\n")) : "";
}
