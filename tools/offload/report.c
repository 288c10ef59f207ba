/* report.txt: what was measured, and a line for every loop. */
#include "job.h"

const char REPORT_TITLE[] = "weir offload: ";

static const step *step_of(const nest *moved, const nest *own)
{
    EACH (part, moved->kernels)
        EACH (known, part->steps)
            if (known->kind <= STEP_SERIAL && known->node->file == own->original->file &&
                known->node->offset == own->original->offset)
                return known;
    return NULL;
}

static const char *describe_moved(const nest *own, const verdict *seen)
{
    words blocks = {0};
    EACH (part, own->kernels)
        if (block_name(part))
            INCLUDE(blocks, block_name(part));
    const step *first = own->kernels.items[0]->steps.items[0];
    const char *where = text("kernels/%s.cl", own->name);
    const char *said =
        first->kind == STEP_PARALLEL
            ? text("moved to %s", where)
            : text("kept in order, since %s; runs in each work-item of %s", first->reason, where);
    if (blocks.count)
        said = text("%s (%s)", said, joined(blocks, ", "));
    if (seen->on_host && seen->refusal)
        said = text("%s; %ld of %ld times it stayed on the host: %s", said, seen->on_host,
                    seen->on_host + seen->on_device, seen->refusal);
    return said;
}

static const char *describe_within(const nest *own, const nest *moved)
{
    const step *known = step_of(moved, own);
    if (known && known->kind == STEP_PARALLEL)
        return text("moved with the loop at %s, in parallel", moved->place);
    return text("runs in order in each work-item of the loop at %s", moved->place);
}

/* As when the program is linked with -static. */
static bool none_built(const job *job, const findings *found)
{
    bool any_failed = false;
    for (const verdict *seen = found->verdicts; seen < found->verdicts + job->nests.count; seen++) {
        if (seen->was_tried)
            return false;
        any_failed |= seen->is_unbuilt;
    }
    return any_failed;
}

static const char *describe(const job *job, const nest *own, const verdict *seen,
                            const findings *found)
{
    if (seen->is_moved)
        return describe_moved(own, seen);
    EACH (moved, found->moved)
        if (lies_within(own, moved))
            return describe_within(own, moved);
    if (own->obstacle)
        return text("not moved: %s", own->obstacle);
    if (seen->refusal && !seen->on_device)
        return text("not moved: when it ran, %s", seen->refusal);
    if (seen->was_tried)
        return "not moved: safe, but no better on the device";
    if (seen->is_unbuilt || none_built(job, found))
        return "not moved: safe, but no trial with it could be built";
    return seen->share < HOT ? "not moved: safe, but it takes too little of the time"
                             : "not moved: safe, but the budget ended before its turn";
}

static const char *one_line(const char *words)
{
    char *flat = copy_of(words, strlen(words));
    for (char *c = flat; *c; c++)
        *c = (char)((unsigned char)*c < ' ' ? ' ' : *c);
    return flat;
}

/* As when there is no device, or too little work. */
static bool all_stayed(const job *job, const findings *found)
{
    for (const verdict *seen = found->verdicts; seen < found->verdicts + job->nests.count; seen++)
        if (seen->was_tried && (seen->on_device || !seen->refusal))
            return false;
    return true;
}

const char *summary_of(const job *job, const findings *found)
{
    size_t count = found->moved.count;
    if (none_built(job, found))
        return "no trial could be built, so the program is left as it is";
    if (!count)
        return text("no loop %s, so the program is left as it is",
                    !found->candidates       ? "can be moved"
                    : all_stayed(job, found) ? "went to the device"
                                             : "is faster on the device");
    const char *moved = text("%zu loop nest%s moved", count, count > 1 ? "s" : "");
    if (job->moves_all)
        return text("%s, with nothing timed or compared", moved);
    return text("%s; %.3g s became %.3g s on %s, %.1f times as fast", moved, found->before,
                found->after, found->device, found->before / found->after);
}

const char *write_report(const job *job, const findings *found)
{
    words lines = {0};
    PUSH(lines, one_line(text("%s%s.", REPORT_TITLE, summary_of(job, found))));
    if (found->is_measured)
        PUSH(lines, text("The original, built with -O3 -march=native, takes %.3g s. %zu other "
                         "choices were timed.\n"
                         "Tolerance: numbers in the output may differ by %g of their size or of "
                         "the median, and by one in their last decimal.",
                         found->before, found->candidates, job->tolerance));
    if (found->is_measured && found->moved.count)
        PUSH(lines, text("A run has %lu launches, and sends %lu bytes to the device and %lu back.",
                         found->launches, found->bytes_up, found->bytes_down));
    EACH (remark, found->remarks)
        PUSH(lines, one_line(remark));
    PUSH(lines, "");
    for (size_t i = 0; i < job->nests.count; i++) {
        const nest *own = job->nests.items[i];
        const verdict *seen = &found->verdicts[i];
        words figures = {0};
        if (found->is_measured)
            PUSH(figures, text("%.0f%% of the time", 100 * seen->share));
        if (!own->obstacle)
            PUSH(figures, text("%.2g operations a byte", intensity_of(own)));
        PUSH(lines, one_line(text("%s: %s%s", own->place, describe(job, own, seen, found),
                                  figures.count ? text(" [%s]", joined(figures, ", ")) : "")));
    }
    return text("%s\n", joined(lines, "\n"));
}
