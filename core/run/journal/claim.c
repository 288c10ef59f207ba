/* The lock that gives a journal's output to one run. Its one byte tells the next run how this one
 * ended. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "run/journal/inside.h"

#define CLEAN "-"
#define RUNNING "r"
#define CRASHED "!"

static bool has_output(const weir_run *run)
{
    const char *output = run->request.output;
    return output && *output && strcmp(output, "-") != 0;
}

/* OUT/.weir, or .OUT.weir beside a file. A relative one begins with "./", lest SQLite take it for a
 * URI. */
static char *journal_folder(const char *output, bool is_file)
{
    const char *start = *output == '/' ? "" : "./", *slash = strrchr(output, '/');
    const char *name = slash ? slash + 1 : output;
    return is_file ? format_string("%s%.*s.%s.weir", start, (int)(name - output), output, name)
                   : format_string("%s%s/.weir", start, output);
}

static int open_lock(const char *folder, int flags)
{
    char *path = folder ? format_string("%s/lock", folder) : NULL;
    int file = path ? open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666) : -1;
    free(path);
    return file;
}

static weir_status lock(const weir_run *run, int kind, weir_error *error)
{
    if (flock(run->claim, kind | LOCK_NB) == 0)
        return WEIR_OK;
    if (errno == EWOULDBLOCK)
        return weir_fail(error, WEIR_INVALID,
                         "another run is writing to %s; stop it, or choose another place with -o",
                         run->request.output);
    return weir_fail(error, WEIR_FATAL, "cannot lock %s: %m", run->request.output);
}

weir_status claim_respect(weir_run *run, weir_error *error)
{
    for (int is_file = 0; is_file < 2 && has_output(run) && run->claim < 0; is_file++) {
        char *folder = journal_folder(run->request.output, is_file);
        run->claim = open_lock(folder, O_RDONLY);
        free(folder);
    }
    return run->claim < 0 ? WEIR_OK : lock(run, LOCK_SH, error);
}

static bool set_state(const weir_run *run, const char *state)
{
    return pwrite(run->claim, state, 1, 0) == 1;
}

static weir_status cannot_keep(const journal *journal, weir_error *error)
{
    return weir_fail(error, WEIR_FATAL, "cannot keep a journal in %s: %m", journal->folder);
}

weir_status claim_take(journal *journal, bool *crashed, weir_error *error)
{
    weir_run *run = journal->run;
    if (!has_output(run))
        return run->request.watch || run->manner & WEIR_CONSUMES
                   ? WEIR_OK
                   : weir_fail(error, WEIR_INVALID,
                               "--resume keeps its journal with the output; name one with -o");
    if (!(journal->folder = journal_folder(run->request.output, run->manner & WEIR_OUT_IS_FILE)))
        return weir_no_memory(error);
    run->request.resumable = true;
    if (run->request.dry_run)
        return WEIR_OK;
    if (run->claim >= 0)
        close(run->claim);
    run->claim =
        make_folders(journal->folder, 0777) ? open_lock(journal->folder, O_RDWR | O_CREAT) : -1;
    if (run->claim < 0)
        return cannot_keep(journal, error);
    TRY(lock(run, LOCK_EX, error));
    char state = *CLEAN;
    run->request.recovering = pread(run->claim, &state, 1, 0) == 1 && state != *CLEAN;
    *crashed = state == *CRASHED;
    return WEIR_OK;
}

static bool is_claimed(const weir_run *run)
{
    return run->journal && run->journal->folder && !run->request.dry_run;
}

weir_status claim_begin(const weir_run *run, weir_error *error)
{
    return !is_claimed(run) || set_state(run, RUNNING) ? WEIR_OK : cannot_keep(run->journal, error);
}

void claim_end_cleanly(const weir_run *run)
{
    if (is_claimed(run))
        set_state(run, CLEAN);
}

void weir_run_note_crash(weir_run *run)
{
    if (is_claimed(run))
        set_state(run, CRASHED);
}
