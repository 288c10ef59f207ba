/* The journal's notes on the files that `write` made of an input. Each has three strings with their
 * terminators: the input's index, its name below OUT, and the name that it got if that is another.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "outputs.h"
#include "retry.h"

typedef struct note {
    const char *index, *name, *written_as;
} note;

bool outputs_remember(const publisher *self, const weir_item *item, const char *name,
                      const char *written_as)
{
    if (!weir_stage_request(self->stage)->resume)
        return true;
    char index[32];
    snprintf(index, sizeof index, "%" PRId64, original_index(item));
    path meant = relative_to_output(self->stage, name),
         got = relative_to_output(self->stage, written_as);
    const char *parts[] = {index, meant.text, strcmp(name, written_as) ? got.text : ""};
    bool kept = true;
    for (size_t i = 0; i < 3; i++)
        kept &= weir_stage_remember(self->stage, parts[i], strlen(parts[i]) + 1);
    return kept;
}

static bool next_note(const char **at, const char *end, note *next)
{
    const char **parts[] = {&next->index, &next->name, &next->written_as};
    for (size_t i = 0; i < 3; i++) {
        const char *last = *at == end ? NULL : memchr(*at, 0, (size_t)(end - *at));
        if (!last)
            return false;
        *parts[i] = *at;
        *at = last + 1;
    }
    return true;
}

static bool stands(const publisher *self, const weir_item *item, bool by_index, const note *note)
{
    path owner, file = in_output(self->stage, *note->written_as ? note->written_as : note->name);
    return (!by_index || strtoll(note->index, NULL, 10) == original_index(item)) &&
           access(file.text, F_OK) == 0 &&
           !claims_find(self->claims, in_output(self->stage, note->name).text, &owner);
}

bool outputs_recall(const publisher *self, const weir_item *item, bool by_index, const char *notes,
                    size_t size)
{
    if (!size)
        return true;
    note note;
    bool all = true;
    claims_lock(self->claims);
    for (const char *at = notes; all && next_note(&at, notes + size, &note);)
        all = stands(self, item, by_index, &note);
    for (const char *at = notes; all && next_note(&at, notes + size, &note);)
        all =
            claims_add(self->claims, in_output(self->stage, note.name).text, weir_item_path(item));
    claims_unlock(self->claims);
    return all;
}
