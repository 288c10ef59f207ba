/* Standing between the user and mpirun, so that signals and exit statuses mean what they do for a
 * single process. */
#include <errno.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/signals.h"
#include "hosts.h"
#include "launcher.h"
#include "relay.h"

/* In a session of its own, it does not get the terminal's signals. It does not outlive its parent.
 */
static void become(const char *const *command, pid_t parent, int output)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() == parent && dup2(output, STDOUT_FILENO) >= 0)
        execvp("mpirun", (char *const *)command);
    fprintf(stderr, "cannot run mpirun: %m; install Open MPI (openmpi-bin)\n");
    _exit(WEIR_FATAL);
}

/* Turns the first signal, or a failure of the relay, into a gentle stop. A second signal ends this
 * process, and so mpirun. Gives the exit status. */
static int await(pid_t child, const sigset_t *awaited, const relay *output)
{
    int status = 0, first = 0;
    bool has_told = false;
    for (int number; waitpid(child, &status, WNOHANG) == 0 && sigwait(awaited, &number) == 0;) {
        if (number == SIGCHLD || (number == SIGPIPE && !output->failure))
            continue;
        if (number != SIGPIPE && first)
            _exit(128 + number);
        if (number != SIGPIPE)
            first = number;
        if (!has_told)
            kill(child, GENTLE_STOP);
        has_told = true;
    }
    int result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return result == 128 + GENTLE_STOP && first ? 128 + first : result;
}

/* Whether it is a status that rank 0 gives, with a message of its own. */
static bool is_explained(int result)
{
    return result <= WEIR_FATAL || result == 128 + SIGINT || result == 128 + SIGTERM ||
           result == 128 + SIGHUP || result == 128 + GENTLE_STOP;
}

int oversee(const char *const *command, bool verbose, weir_error *error)
{
    for (const char *const *word = command; verbose && *word; word++) {
        print_escaped(stderr, *word, false);
        fputc(word[1] ? ' ' : '\n', stderr);
    }
    sigset_t stopping;
    signals_that_stop(&stopping);
    sigset_t awaited = stopping;
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGPIPE);
    signal(SIGCHLD, SIG_DFL); /* one that is ignored leaves no status */
    pthread_sigmask(SIG_BLOCK, &awaited, NULL);
    relay output; /* mpirun passes over a full disk, and crashes at a closed pipe */
    if (!relay_start(&output))
        return weir_fail(error, WEIR_FATAL, "cannot run mpirun: %m");
    pid_t parent = getpid(), child = fork();
    if (!child)
        become(command, parent, output.inlet);
    int result = child < 0 ? (int)weir_fail(error, WEIR_FATAL, "cannot run mpirun: %m")
                           : await(child, &awaited, &output);
    pthread_sigmask(SIG_UNBLOCK, &stopping, NULL); /* stdout may never be read */
    relay_finish(&output);

    if ((errno = output.failure))
        return weir_fail(error, WEIR_FATAL, "cannot write to standard output: %m");
    if (!is_explained(result))
        weir_fail(error, WEIR_FATAL,
                  "mpirun ended with status %d: a rank was killed, or could not be started%s",
                  result, verbose ? "" : "; --verbose shows what mpirun says");
    return result;
}
