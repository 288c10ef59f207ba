/* Writing and reading counted pieces of bytes. */
#include <string.h>

#include "base/pieces.h"

void add_count(text *out, uint64_t count)
{
    text_add_bytes(out, &count, sizeof count);
}

void add_piece(text *out, const void *data, uint64_t size)
{
    add_count(out, size);
    text_add_bytes(out, data, size);
}

void add_string(text *out, const char *string)
{
    add_piece(out, string, strlen(string) + 1);
}

const char *take_bytes(reader *in, uint64_t size)
{
    if ((in->failed |= size > in->left))
        return NULL;
    in->left -= size;
    in->at += size;
    return in->at - size;
}

void take_copy(reader *in, void *to, size_t size)
{
    const char *from = take_bytes(in, size);
    if (from)
        memcpy(to, from, size);
    else
        memset(to, 0, size);
}

uint64_t take_count(reader *in)
{
    uint64_t count;
    take_copy(in, &count, sizeof count);
    return count;
}

const char *take_piece(reader *in, uint64_t *size)
{
    *size = take_count(in);
    return take_bytes(in, *size);
}

const char *take_string(reader *in)
{
    uint64_t size;
    const char *string = take_piece(in, &size);
    in->failed |= !string || !size || string[size - 1] != '\0';
    return in->failed ? NULL : string;
}
