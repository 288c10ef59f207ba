/* Standing between the user and mpirun, so that signals and exit statuses mean what they do for a
 * single process. */
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hosts.h"
#include "launcher.h"
#include "signals.h"

/* In a session of its own, it does not get the terminal's signals. It does not outlive its parent.
 */
static void become(const char *const *command, pid_t parent)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() == parent)
        execvp("mpirun", (char *const *)command);
    fprintf(stderr, "cannot run mpirun: %m; install Open MPI (openmpi-bin)\n");
    _exit(WEIR_FATAL);
}

int oversee(const char *const *command, bool verbose, weir_error *error)
{
    for (const char *const *word = command; verbose && *word; word++) {
        print_escaped(stderr, *word, false);
        fputc(word[1] ? ' ' : '\n', stderr);
    }
    sigset_t awaited;
    signals_that_stop(&awaited);
    sigaddset(&awaited, SIGCHLD);
    signal(SIGCHLD, SIG_DFL); /* one that is ignored leaves no status */
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        return weir_fail(error, WEIR_FATAL, "cannot run mpirun: %m");
    if (!child)
        become(command, parent);

    int status = 0, first = 0;
    for (int number; waitpid(child, &status, WNOHANG) == 0 && sigwait(&awaited, &number) == 0;) {
        if (number == SIGCHLD)
            continue;
        if (first)
            return 128 + number;
        first = number;
        kill(child, GENTLE_STOP);
    }
    int result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return result == 128 + GENTLE_STOP && first ? 128 + first : result;
}
