/* What mpirun or srun has set up for this process. */
#ifndef WEIR_LAUNCHER_H
#define WEIR_LAUNCHER_H

#include <weir/weir.h>

#define TRANSPORT "mpi"
/* Set if whatever comes out on stderr is shown on a terminal. */
#define TERMINAL_VARIABLE "WEIR_TERMINAL"
/* mpirun passes this one on and waits. After SIGINT or SIGTERM, it kills the ranks within a second.
 */
#define GENTLE_STOP SIGUSR2

/* How many processes were started with this one; 0 if no launcher started it. */
uint32_t launched_ranks(void);
/* Before any thread starts: undoes the binding to one core that nobody asked Open MPI for. */
void launcher_unbind(void);
bool launcher_shows_terminal(void);
/* Gives NULL if this process is the only one. */
weir_status launcher_join(weir_engine *engine, weir_cluster **cluster, weir_error *error);
/* For a run that is refused before it has joined: leaves it to rank 0 to say why. Gives this
 * process's exit status, which is WEIR_OK if another tells the user. */
int launcher_refuse(const weir_error *cause);

#endif
