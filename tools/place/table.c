/* Text in columns. */
#include <stdlib.h>
#include <string.h>

#include "../common/terminal.h"
#include "report.h"

/* Escaped here, so that the width is that of what is printed. */
void table_add(table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_from(format, arguments);
    va_end(arguments);
    table->cells = certain(reallocarray(table->cells, table->count + 1, sizeof *table->cells));
    size_t size;
    FILE *cell = certain(open_memstream(&table->cells[table->count], &size));
    print_escaped(cell, text, false);
    fclose(cell);
    certain(table->cells[table->count++]);
    free(text);
}

void table_start(table *table, const char *titles)
{
    for (size_t length; *titles; titles += length + (titles[length] == '\t')) {
        length = strcspn(titles, "\t");
        table_add(table, "%.*s", (int)length, titles);
    }
    table->columns = table->count;
}

/* In characters of UTF-8. */
static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static int column_width(const table *table, size_t column)
{
    int widest = 0;
    for (size_t i = column; i < table->count; i += table->columns)
        if (width_of(table->cells[i]) > widest)
            widest = width_of(table->cells[i]);
    return widest;
}

void table_finish(table *table)
{
    int gap = 0;
    for (size_t i = 0; i < table->count && table->count > table->columns; i++) {
        size_t column = i % table->columns;
        const char *cell = table->cells[i];
        gap = column ? gap : 0;
        printf("%s%*s%s", i ? "" : "\n", *cell ? gap : 0, "", cell);
        gap = (*cell ? 0 : gap) + column_width(table, column) - width_of(cell) + 2;
        if (column + 1 == table->columns)
            putchar('\n');
    }
    for (size_t i = 0; i < table->count; i++)
        free(table->cells[i]);
    free(table->cells);
}
