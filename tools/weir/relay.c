/* Copying from a socket to stdout, on a thread, so that a slow reader delays no signal. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "relay.h"

static void *pass_on(void *argument)
{
    relay *self = argument;
    char bytes[1 << 16];
    for (ssize_t count; (count = read(self->outlet, bytes, sizeof bytes)) > 0;) {
        if (!self->failure && (!fwrite(bytes, (size_t)count, 1, stdout) || fflush(stdout) != 0)) {
            self->failure = errno;
            kill(getpid(), SIGPIPE);
        }
    }
    return NULL;
}

bool relay_start(relay *self)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    *self = (relay){.inlet = ends[0], .outlet = ends[1]};
    if ((errno = pthread_create(&self->thread, NULL, pass_on, self)) == 0)
        return true;
    close(ends[0]);
    close(ends[1]);
    return false;
}

/* Closing would not do: an ssh that has stayed behind may have the inlet open still. */
void relay_finish(relay *self)
{
    shutdown(self->inlet, SHUT_WR);
    pthread_join(self->thread, NULL);
    close(self->inlet);
    close(self->outlet);
}
