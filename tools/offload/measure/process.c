/* Running other programs, with their output caught in a scratch folder. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure.h"

static const char *const streams[] = {"stdout", "stderr"};
static int stop_signal;

/* They are blocked throughout, and taken while a child is awaited. */
static sigset_t awaited_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGHUP);
    return set;
}

int interruption(void)
{
    return stop_signal;
}

weir_status open_scratch(job *job, weir_error *error)
{
    sigset_t set = awaited_signals();
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &set, NULL);
    char path[PATH_MAX];
    TRY(make_scratch(NULL, "weir-offload", path, error));
    job->scratch = keep(realpath(path, NULL));
    return WEIR_OK;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* In a group of its own, so that all of it can be ended. */
static int start(const job *job, command command, pid_t *child)
{
    words settings = {0};
    if (command.setting)
        PUSH(settings, command.setting);
    for (char **own = environ; *own; own++)
        if (!begins(*own, "WEIR_DEVICE=") && !begins(*own, "MAKEFLAGS="))
            PUSH(settings, *own);
    PUSH(settings, NULL);
    PUSH(command.words, NULL);

    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, 0, command.input ? command.input : "/dev/null",
                                     O_RDONLY, 0);
    for (int i = 0; i < 2; i++)
        posix_spawn_file_actions_addopen(&files, i + 1, text("%s/%s", job->scratch, streams[i]),
                                         O_WRONLY | O_CREAT | O_TRUNC, 0600);
    int cause =
        posix_spawnp(child, command.program ? command.program : command.words.items[0], &files,
                     &attributes, (char **)command.words.items, (char **)settings.items);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

static void await(pid_t child, double deadline, outcome *ran)
{
    sigset_t set = awaited_signals();
    while (waitpid(child, &ran->status, WNOHANG) == 0) {
        int number = sigtimedwait(&set, NULL, &(struct timespec){0, 100000000});
        stop_signal = number > 0 && number != SIGCHLD ? number : stop_signal;
        ran->is_late = deadline && now() > deadline;
        if (stop_signal || ran->is_late)
            kill(-child, SIGKILL);
    }
}

weir_status run_command(const job *job, command command, outcome *ran, weir_error *error)
{
    pid_t child;
    *ran = (outcome){0};
    clock_gettime(CLOCK_REALTIME_COARSE, &ran->began);
    double begun = now();
    if ((errno = start(job, command, &child)))
        return weir_fail(error, command.input ? WEIR_INVALID : WEIR_FATAL, "cannot run %s%s%s: %m",
                         command.words.items[0], command.input ? " < " : "",
                         command.input ? command.input : "");
    await(child, command.patience ? begun + command.patience : 0, ran);
    ran->seconds = now() - begun;
    for (size_t i = 0; i < LENGTH(streams) && !stop_signal; i++) {
        output *caught = NEW(output, .name = streams[i]);
        if (!(caught->bytes = read_whole(text("%s/%s", job->scratch, streams[i]), &caught->size)))
            return weir_fail(error, WEIR_FATAL, "cannot read what %s wrote: %m",
                             command.words.items[0]);
        PUSH(ran->outputs, caught);
    }
    return stop_signal ? weir_fail(error, WEIR_FATAL, "interrupted") : WEIR_OK;
}

void forget_outputs(outcome *ran)
{
    EACH (own, ran->outputs)
        give_up(own->bytes);
    ran->outputs.count = 0;
}

bool has_succeeded(const outcome *ran)
{
    return WIFEXITED(ran->status) && WEXITSTATUS(ran->status) == 0;
}

const char *ending_of(const outcome *ran)
{
    return WIFEXITED(ran->status)
               ? text("exits with status %d", WEXITSTATUS(ran->status))
               : text("ends with the signal \"%s\"", strsignal(WTERMSIG(ran->status)));
}
