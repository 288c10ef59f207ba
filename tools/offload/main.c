/* weir offload: from the sources to the new folder.
 *
 * This program never opens a device: libclang and a driver's own LLVM cannot share a process. */
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "measure/measure.h"

static weir_status check_paths(const job *job, weir_error *error)
{
    struct stat status;
    EACH (path, job->paths)
        if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
            return weir_fail(error, WEIR_INVALID, "%s is not a file that can be read", path);
    DIR *folder = opendir(job->output);
    if (!folder)
        return errno == ENOENT
                   ? WEIR_OK
                   : weir_fail(error, WEIR_INVALID, "%s cannot be a folder: %m", job->output);
    size_t entries = 0;
    while (readdir(folder))
        entries++;
    closedir(folder);
    const char *report = read_whole(text("%s/report.txt", job->output), NULL);
    if (entries > 2 && !(report && begins(report, REPORT_TITLE)))
        return weir_fail(error, WEIR_INVALID,
                         "%s has files that weir offload did not write; choose another folder",
                         job->output);
    return WEIR_OK;
}

static weir_status check_sources(const job *job, weir_error *error)
{
    char *real = realpath(job->output, NULL);
    const char *folder = real ? text("%s/", (char *)keep(real)) : NULL;
    EACH (file, job->program.sources) {
        if (folder && begins(file->path, folder))
            return weir_fail(error, WEIR_INVALID,
                             "%s lies in %s, and could be overwritten; choose another folder",
                             file->path, job->output);
        if (strchr(file->shown, '\n'))
            return weir_fail(error, WEIR_INVALID, "a Makefile cannot name %s", file->path);
        if (is_support_file(file->shown))
            return weir_fail(
                error, WEIR_INVALID,
                "%s has the name of a file that is to be written; rename it or its folder",
                file->shown);
    }
    return WEIR_OK;
}

static weir_status choose_all(job *job, findings *found, weir_error *error)
{
    EACH (own, job->nests)
        if (!own->obstacle)
            PUSH(found->moved, own);
    found->moved = outermost_of(found->moved);
    return write_project(job, job->output, found->moved, found->moved, error);
}

static weir_status offload(job *job, weir_error *error)
{
    TRY(check_compiles(job, error));
    TRY(read_program(job->paths, job->flags, &job->program, error));
    TRY(check_sources(job, error));
    job->nests = analyse_program(&job->program);
    if (job->function) {
        TRY(find_entry(job, error));
        TRY(find_channels(job, error));
    }
    findings found = {keep(allocate(job->nests.count, sizeof(verdict))), .moved = {0}};
    TRY(job->moves_all ? choose_all(job, &found, error) : choose_by_measuring(job, &found, error));
    for (size_t i = 0; i < job->nests.count; i++)
        found.verdicts[i].is_moved = HAS(found.moved, job->nests.items[i]);
    const char *report = write_report(job, &found);
    TRY(write_file(job->output, "report.txt", report, strlen(report), error));
    note("%s; see %s/report.txt", summary_of(job, &found), job->output);
    return WEIR_OK;
}

static weir_status execute(int argc, char **argv, weir_error *error)
{
    job *asked = NEW(job, .output = NULL);
    TRY(read_options(argc, argv, asked, error));
    TRY(check_paths(asked, error));
    TRY(find_install(&asked->install, error));
    TRY(open_scratch(asked, error));
    weir_status status = offload(asked, error);
    remove_folder(asked->scratch);
    return status;
}

int main(int argc, char **argv)
{
    weir_error error = {0};
    weir_status status = execute(argc, argv, &error);
    if (interruption())
        return 128 + interruption();
    if (status != WEIR_OK && status != WEIR_END)
        say(NULL, error.message);
    return status == WEIR_END ? WEIR_OK : (int)status;
}
