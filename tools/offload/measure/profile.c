/* Where the original spends its time, from samples of its stack. The code is that of the real
 * build, with nothing put into its loops. */
#include "measure.h"

/* "PATH:LINE", perhaps with more after it. */
static void mark_loops(const job *job, const char *place, bool *is_running)
{
    const char *colon = strrchr(place, ':');
    if (!colon)
        return;
    char *real = realpath(text("%.*s", (int)(colon - place), place), NULL);
    const char *copies = text("%s/profile/", job->scratch);
    unsigned long number = strtoul(colon + 1, NULL, 10);
    for (size_t i = 0; real && begins(real, copies) && i < job->nests.count; i++) {
        const node *loop = job->nests.items[i]->original;
        is_running[i] |= number >= loop->line && number <= loop->last_line &&
                         same(real + strlen(copies), loop->file->shown);
    }
    free(real);
}

/* addr2line prints each address, and then a line for it and for each call that was inlined. */
static void share_out(const job *job, char *listing, findings *found)
{
    size_t count = job->nests.count, samples = 0;
    bool *is_running = keep(allocate(count, sizeof *is_running));
    for (char *next; (next = strsep(&listing, "\n"));) {
        if (!begins(next, "0x")) {
            mark_loops(job, next, is_running);
        } else if (!strtoull(next, NULL, 16)) {
            for (size_t i = 0; i < count; i++)
                found->verdicts[i].share += is_running[i];
            memset(is_running, 0, count * sizeof *is_running);
            samples++;
        }
    }
    for (size_t i = 0; i < count && samples; i++)
        found->verdicts[i].share /= (double)samples;
}

weir_status profile(const job *job, findings *found, outcome *ran, weir_error *error)
{
    const char *folder = text("%s/profile", job->scratch),
               *samples = text("%s/samples", job->scratch);
    command look_up = {WORDS("addr2line", "-a", "-i", "-e", text("%s/program", folder)),
                       .input = samples};
    outcome listed;
    TRY(write_project(job, folder, (nests){0}, (nests){0}, error));

    TRY(write_file(job->scratch, "samples", "", 0, error));

    TRY(make_program(job, folder, true, error));
    TRY(run_program(job, folder, text("WEIR_OFFLOAD_SAMPLES=%s", samples), 0, ran, error));
    TRY(run_command(job, look_up, &listed, error));
    share_out(job, (char *)listed.outputs.items[0]->bytes, found);
    return WEIR_OK;
}
