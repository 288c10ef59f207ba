/* The signals that stop a run, and those that crash one. */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "signals.h"
#include "terminal.h"

static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT};

static struct {
    pthread_t thread;
    sigset_t awaited;
    atomic_int first;
    atomic_bool over, quiet;
    pthread_mutex_t lock; /* held while the run is being stopped */
    weir_run *run;
    _Atomic(weir_run *) witness;
    struct sigaction before[NSIG];
} signals = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* With the lock held. */
static void stop_if_asked(void)
{
    if (signals.run && signals.first)
        weir_run_stop(signals.run);
}

static void *await_signals(void *unused)
{
    for (int number; sigwait(&signals.awaited, &number) == 0 && !signals.over;) {
        if (atomic_exchange(&signals.first, number))
            _exit(128 + number);
        pthread_mutex_lock(&signals.lock);
        stop_if_asked();
        pthread_mutex_unlock(&signals.lock);
        /* Whoever has the lock may be stuck on a full pipe, and the second signal must be heard. */
        if (!signals.quiet && poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, 0) > 0 &&
            !ftrylockfile(stderr)) {
            say("weir", "stopping after the items in flight; a second signal stops at once");
            funlockfile(stderr);
        }
    }
    return unused;
}

void signals_that_stop(sigset_t *set)
{
    sigemptyset(set);
    sigaddset(set, SIGINT);
    sigaddset(set, SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* not under nohup */
        sigaddset(set, SIGHUP);
}

bool signals_catch(int another)
{
    signals_that_stop(&signals.awaited);
    if (another)
        sigaddset(&signals.awaited, another);
    pthread_sigmask(SIG_BLOCK, &signals.awaited, NULL);
    return pthread_create(&signals.thread, NULL, await_signals, NULL) == 0;
}

/* Leaves the rest to whoever handled it before. A fault happens again on return; what was sent has
 * to be sent again. */
static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)context;
    weir_run *run = signals.witness;
    if (run)
        weir_run_note_crash(run);
    sigaction(number, &signals.before[number], NULL);
    if (info->si_code <= 0)
        raise(number);
}

void signals_direct(weir_run *run)
{
    pthread_mutex_lock(&signals.lock);
    signals.run = run;
    stop_if_asked();
    pthread_mutex_unlock(&signals.lock);
}

void signals_report_crashes(weir_run *run)
{
    signals.witness = run;
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; run && i < sizeof faults / sizeof *faults; i++)
        sigaction(faults[i], &action, &signals.before[faults[i]]);
}

void signals_keep_quiet(void)
{
    signals.quiet = true;
}

int signals_first(void)
{
    return signals.first;
}

void signals_release(void)
{
    signals.over = true;
    pthread_kill(signals.thread, SIGINT); /* wakes it to see that */
    pthread_join(signals.thread, NULL);
}
