/* Building a folder's program, and running it as the user would. */
#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "measure.h"

/* CC is split at blanks, as make's shell does. */
static words compiler(void)
{
    const char *named = getenv("CC");
    words found = {0};
    char *rest = keep(new_text("%s", named ? named : ""));
    for (char *word; (word = strsep(&rest, " \t"));)
        if (*word)
            PUSH(found, word);
    if (!found.count)
        PUSH(found, "cc");
    return found;
}

static weir_status build(const job *job, words words, const char *failure, weir_error *error)
{
    outcome ran;
    TRY(run_command(job, (command){words, .program = NULL}, &ran, error));
    if (has_succeeded(&ran))
        return WEIR_OK;
    print_escaped(stderr, ran.outputs.items[1]->bytes, true);
    return weir_fail(error, WEIR_INVALID, "%s", failure);
}

weir_status check_compiles(const job *job, weir_error *error)
{
    words all = compiler();
    PUSH(all, "-fsyntax-only");
    PUSH(all, "-O3");
    PUSH(all, "-march=native");
    EACH (path, job->paths)
        PUSH(all, *path == '-' || *path == '@' ? text("./%s", path) : path);
    EACH (flag, job->flags)
        PUSH(all, flag);
    return build(job, all, "the program does not compile", error);
}

bool seeds_by_time(const program *program)
{
    return calls_any(program, "time") && calls_any(program, "srand srandom srand48");
}

/* Into the scratch folder, without the program's own flags. */
static weir_status compile_shipped(const job *job, const char *stem, weir_error *error)
{
    const char *object = text("%s/%s.o", job->scratch, stem);
    words all = compiler();
    PUSH(all, "-D_GNU_SOURCE");
    PUSH(all, "-c");
    PUSH(all, text("%s/offload/%s.c", job->install.templates, stem));
    PUSH(all, text("-o%s", object));
    return access(object, F_OK) == 0 ? WEIR_OK : build(job, all, "install Weir again", error);
}

weir_status make_program(const job *job, const char *folder, bool profiled, weir_error *error)
{
    bool stops_time = seeds_by_time(&job->program);
    if (profiled)
        TRY(compile_shipped(job, "sampler", error));
    if (stops_time)
        TRY(compile_shipped(job, "fixed_time", error));
    const char *more = text("LDLIBS=%s %s", profiled ? "-g -no-pie ../sampler.o -ldl" : "",
                            stops_time ? "../fixed_time.o" : "");
    unlink(text("%s/program", folder));
    return build(job, WORDS("make", "-s", "-j4", "-C", folder, "program", more),
                 "the program cannot be built", error);
}

static void add_if_written(const char *path, outcome *ran)
{
    struct stat status, own;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        (status.st_mtim.tv_sec != ran->began.tv_sec ? status.st_mtim.tv_sec < ran->began.tv_sec
                                                    : status.st_mtim.tv_nsec < ran->began.tv_nsec))
        return;
    /* It may be where this program's own messages go. */
    for (int stream = 1; stream <= 2; stream++)
        if (fstat(stream, &own) == 0 && own.st_dev == status.st_dev && own.st_ino == status.st_ino)
            return;
    output *file = NEW(output, .name = path);
    if ((file->bytes = read_whole(path, &file->size)))
        PUSH(ran->outputs, file);
}

static void add_folder(const char *path, outcome *ran)
{
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        add_if_written(text("%s/%s", path, entry->d_name), ran);
    if (folder)
        closedir(folder);
}

static words rehearsal_arguments(int width, int height, int in, int out, int pictures)
{
    return WORDS("program", text("%d", width), text("%d", height), text("%d", in), text("%d", out),
                 text("%d", pictures));
}

weir_status run_program(const job *job, const char *folder, const char *setting, double patience,
                        outcome *ran, weir_error *error)
{
    command run = {.program = text("%s/program", folder), job->input, setting, patience};
    const entry *entry = job->entry;
    if (entry) {
        run.words = rehearsal_arguments(1920, 1080, entry->channels_in ? entry->channels_in : 3,
                                        entry->channels_out ? entry->channels_out : 3, 24);
        return run_command(job, run, ran, error);
    }
    PUSH(run.words, "program");
    EACH (argument, job->arguments)
        PUSH(run.words, argument);
    TRY(run_command(job, run, ran, error));
    add_folder(".", ran);
    EACH (argument, job->arguments) {
        const char *path = strchr(argument, '=') ? strchr(argument, '=') + 1 : argument;
        if (strchr(path, '/'))
            add_if_written(path, ran);
        add_folder(path, ran);
    }
    return WEIR_OK;
}

/* Lowers one of the two to the fewest with which the function does not crash. */
static weir_status lower_channels(const job *job, const char *folder, int *channels,
                                  weir_error *error)
{
    entry *entry = job->entry;
    outcome ran;
    for (*channels = 1; *channels <= 4; ++*channels) {
        entry->channels_out = entry->is_in_place ? entry->channels_in : entry->channels_out;
        command run = {rehearsal_arguments(96, 64, entry->channels_in, entry->channels_out, 1),
                       .program = text("%s/program", folder)};
        TRY(run_command(job, run, &ran, error));
        if (has_succeeded(&ran))
            return WEIR_OK;
    }
    return weir_fail(error, WEIR_INVALID, "on a picture of 96 by 64 pixels, %s %s",
                     entry->function->name, ending_of(&ran));
}

weir_status find_channels(job *job, weir_error *error)
{
    const char *folder = text("%s/original", job->scratch);
    entry *entry = job->entry;
    if (!entry->channels_in)
        return WEIR_OK;
    TRY(write_project(job, folder, (nests){0}, (nests){0}, error));
    TRY(make_program(job, folder, false, error));
    TRY(lower_channels(job, folder, &entry->channels_in, error));
    return entry->is_in_place ? WEIR_OK : lower_channels(job, folder, &entry->channels_out, error);
}
