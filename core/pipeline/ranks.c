/* The key `rank`, which says in which processes a stage may run. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "pipeline/graph.h"

bool stage_owns_rank_key(const weir_stage *stage)
{
    for (size_t i = 0; i < stage->op->param_count; i++)
        if (strcmp(stage->op->params[i].name, "rank") == 0)
            return true;
    return false;
}

const char *stage_rank_key(const weir_stage *stage)
{
    return stage_owns_rank_key(stage) ? NULL : weir_key_text(stage, "rank");
}

static bool parse_rank(char *word, uint32_t *rank)
{
    int64_t number;
    if (!is_digit(*(word = trim(word))) || !parse_int(word, &number) || number >= MOST_RANKS)
        return false;
    *rank = (uint32_t)number;
    return true;
}

/* "3", "1-4", "all", or "2-" for those from 2 on. */
static bool parse_range(char *word, uint32_t count, uint32_t *first, uint32_t *last)
{
    *first = 0;
    *last = count - 1;
    if (same_name(trim(word), "all"))
        return true;
    char *end = word;
    if (!parse_rank(strsep(&end, "-"), first))
        return false;
    *last = end ? MAX(*first, *last) : *first;
    return !end || !*trim(end) || (parse_rank(end, last) && *last >= *first);
}

weir_status stage_ranks(const weir_stage *stage, uint32_t count, bool *members, uint32_t *highest,
                        weir_error *error)
{
    char *words = strdup(stage_rank_key(stage));
    if (!words)
        return weir_no_memory(error);
    bool understood = true;
    for (char *rest = words; rest && understood;) {
        uint32_t first, last;
        understood = parse_range(strsep(&rest, ","), count, &first, &last);
        for (uint32_t rank = first; understood && rank <= last; rank++)
            members[rank % count] = true;
        *highest = MAX(*highest, last);
    }
    free(words);
    return understood ? WEIR_OK
                      : weir_key_error(stage, "rank", error,
                                       "has the rank \"%s\"; write one such as 2, several such as "
                                       "1, 3 or 1-4 or 1-, or all",
                                       stage_rank_key(stage));
}

bool stage_can_travel(const weir_stage *stage)
{
    const weir_operator *op = operator_of(stage);
    weir_decoding decoding = {.size = sizeof decoding};
    return stage->op->role == ROLE_POINTWISE || stage->op->role == ROLE_MAP ||
           (op->source.decoding && op->source.decoding(stage, &decoding)) ||
           (op->sink.encoding && op->sink.encodes_anywhere);
}

weir_status stage_check_ranks(const weir_stage *stage, weir_error *error)
{
    bool member;
    uint32_t highest = 0;
    if (!stage_rank_key(stage))
        return WEIR_OK;
    TRY(stage_ranks(stage, 1, &member, &highest, error));
    stage->graph->highest_rank = MAX(stage->graph->highest_rank, highest);
    if (!highest || stage_can_travel(stage))
        return WEIR_OK;
    return weir_key_error(stage, "rank", error, "can only run on rank 0, since it %s",
                          stage->op->role == ROLE_SOURCE ? "finds the inputs, and decodes none"
                                                         : "sees every item in order");
}
