/* Lines of code, indented by their braces. */
#ifndef OFFLOAD_PAGE_H
#define OFFLOAD_PAGE_H

#include "pool.h"

typedef struct page {
    words lines;
    int depth;
} page;

void line(page *page, const char *format, ...) WEIR_PRINTF(2, 3);
void blank_line(page *page);
/* "HEAD(ITEM, ITEM)TAIL", broken into lines where it is long. */
void list_line(page *page, const char *head, words items, const char *tail);
const char *page_text(const page *page);

#endif
