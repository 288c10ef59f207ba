/* Telling from the environment that this process is one of several, without loading MPI. */
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launcher.h"

/* A batch script of Slurm's has SLURM_NTASKS too, but only a task of srun is in a step. */
static const char *const size_variables[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                             "SLURM_STEP_NUM_TASKS"};

/* mpirun passes on each of these that the user has chosen. */
static const char *const binding_variables[] = {
    "OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_list",
    "OMPI_MCA_hwloc_base_cpu_set",        "OMPI_MCA_rmaps_base_mapping_policy",
    "OMPI_MCA_rmaps_base_cpus_per_rank",  "OMPI_MCA_orte_rankfile",
};

uint32_t launched_ranks(void)
{
    for (size_t i = 0; i < sizeof size_variables / sizeof *size_variables; i++) {
        const char *size = getenv(size_variables[i]);
        if (size && *size)
            return (uint32_t)strtoul(size, NULL, 10);
    }
    return 0;
}

void launcher_unbind(void)
{
    bool by_default = getenv("OMPI_MCA_orte_bound_at_launch");
    for (size_t i = 0; i < sizeof binding_variables / sizeof *binding_variables; i++)
        by_default &= !getenv(binding_variables[i]);
    cpu_set_t launchers;
    if (by_default && sched_getaffinity(getppid(), sizeof launchers, &launchers) == 0)
        sched_setaffinity(0, sizeof launchers, &launchers);
}

/* A rank's stderr is a pipe to its launcher. On the user's own host that is its parent. */
bool launcher_shows_terminal(void)
{
    char link[64], target[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%d/fd/2", (int)getppid());
    return getenv(TERMINAL_VARIABLE) ||
           (getenv("OMPI_COMM_WORLD_SIZE") && readlink(link, target, sizeof target - 1) > 0 &&
            (strncmp(target, "/dev/pts/", 9) == 0 || strncmp(target, "/dev/tty", 8) == 0));
}

weir_status launcher_join(weir_engine *engine, weir_cluster **cluster, weir_error *error)
{
    uint32_t ranks = launched_ranks();
    *cluster = NULL;
    if (ranks < 2)
        return WEIR_OK;
    weir_status status = weir_cluster_join(engine, TRANSPORT, cluster, error);
    if (status == WEIR_OK && weir_cluster_seat(*cluster)->ranks == ranks)
        return WEIR_OK;
    if (status == WEIR_OK) {
        weir_cluster_leave(*cluster, NULL);
        *cluster = NULL;
        weir_fail(error, WEIR_INVALID,
                  "MPI does not connect them; use srun --mpi=pmix, or the mpirun of Open MPI");
    }
    return weir_error_prefix(error,
                             "this is one of %u processes, which would each do the whole run "
                             "(say --alone if that is meant): ",
                             ranks);
}

/* A helper cannot simply keep quiet: its failing first would have rank 0 killed before it spoke,
 * and the others' command lines may be right. */
int launcher_refuse(const weir_error *cause)
{
    weir_engine *engine;
    weir_cluster *cluster;
    weir_error ignored; /* with no link, each process speaks for itself */
    if (launched_ranks() < 2 || weir_engine_new(NULL, &engine, &ignored) != WEIR_OK)
        return cause->status;
    launcher_join(engine, &cluster, &ignored);
    bool is_helper = cluster && weir_cluster_seat(cluster)->rank;
    bool is_heard = cluster && weir_cluster_leave(cluster, cause);
    weir_engine_free(engine);
    return is_helper && is_heard ? WEIR_OK : (int)cause->status;
}
